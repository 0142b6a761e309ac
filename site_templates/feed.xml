<?xml version="1.0" encoding="utf-8"?>
{% set base = site.settings.base_url %}
{% set waves = site.waves|selectattr("data.finished")|list %}
{% set never = "1970-01-01T00:00:00Z" %}
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en-GB">
<title>{{ site.settings.title }}</title>
<subtitle>New and revised waves</subtitle>
<id>{{ base or "urn:barometer:" ~ site.settings.title|slug }}</id>
<link rel="self" href="{{ base }}feed.xml"/>
<link href="{{ base }}index.html"/>
<updated>{{ waves|map(attribute="updated")|select|max|default(never) }}</updated>
<author><name>{{ site.settings.title }}</name></author>
{% for each in waves|reverse %}
<entry>
<title>{{ each.title }}</title>
<id>urn:barometer:{{ each.name|slug }}:{{ each.frozen.hash }}</id>
<link href="{{ base }}{{ each.index }}"/>
<published>{{ (each.revisions[0].date if each.revisions else each.date) or never }}</published>
<updated>{{ each.updated or never }}</updated>
<category term="{{ each.frozen.study }}"/>
<summary>{{ each.report.summary|join(" ") }}</summary>
</entry>
{% endfor %}
</feed>
