<?xml version="1.0" encoding="utf-8"?>
{% set base = site.settings.base_url %}
{% set waves = site.waves|selectattr("data.finished")|list %}
{% set never = "1970-01-01T00:00:00Z" %}
{% macro entry(title, id, path, published, updated, category, sentences) %}
<entry>
<title>{{ title }}</title>
<id>urn:barometer:{{ id }}</id>
<link href="{{ base }}{{ path }}"/>
<published>{{ published or never }}</published>
<updated>{{ updated or never }}</updated>
<category term="{{ category }}"/>
<summary>{{ sentences|join(" ") }}</summary>
</entry>
{% endmacro %}
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en-GB">
<title>{{ site.settings.title }}</title>
<subtitle>Confirmed changes, and new or revised results</subtitle>
<id>{{ base or "urn:barometer:" ~ site.settings.title|slug }}</id>
<link rel="self" href="{{ base }}feed.xml"/>
<link href="{{ base }}index.html"/>
<updated>{{ (waves|map(attribute="updated")|list + tracker.outside|map(attribute="latest.date")|list)|select|max|default(never) }}</updated>
<author><name>{{ site.settings.title }}</name></author>
{% for round in tracker.rounds %}
{% for change in round.confirmed %}
{{ entry(change.statement.text, "change:" ~ change.anchor, "changes.html#" ~ change.anchor, round.published, round.wave.updated if round.wave else round.study.latest.date, "change", change.statement.sentences) }}
{% endfor %}
{% endfor %}
{% for each in waves|reverse %}
{% set round = tracker.changes_of(each) %}
{% set since = ["Compared with their earlier answers:", round.tally] + shared_cautions(round.changes|map(attribute="row")) if round and round.changes else [] %}
{{ entry(each.title, each.name|slug ~ ":" ~ each.frozen.hash, each.index, each.published, each.updated, each.frozen.study, (each.report.of_kind("status") + each.opening)|sum("sentences", []) + since) }}
{% endfor %}
{% for study in tracker.outside %}
{{ entry(study.published.question, "reanalysis:" ~ study.published.name|slug, study.index, study.published.revisions[0].date, study.latest.date, "reanalysis", opening(study.report)|sum("sentences", [])) }}
{% endfor %}
</feed>
