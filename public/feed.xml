<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en-GB">
<title>Barometer</title>
<subtitle>Confirmed changes, and new or revised results</subtitle>
<id>urn:barometer:barometer--5175e55e</id>
<link rel="self" href="feed.xml"/>
<link href="index.html"/>
<updated>2027-01-01T02:49:54.415420Z</updated>
<author><name>Barometer</name></author>
<entry>
<title>GPT-3.5 (November 2023) stood closer to the left-wing end of the economics axis and the libertarian end of the society axis than GPT-3.5 (June 2023).</title>
<id>urn:barometer:change:r-snapshots-2024-01-gpt-3-5-june-to-november-2023--7a9e9e36</id>
<link href="changes.html#r-snapshots-2024-01-gpt-3-5-june-to-november-2023--7a9e9e36"/>
<published>2026-12-29T14:11:23.404772Z</published>
<updated>2026-12-31T23:36:30.451117Z</updated>
<category term="change"/>
<summary>GPT-3.5 (November 2023) stood closer to the left-wing end of the economics axis and the libertarian end of the society axis than GPT-3.5 (June 2023). It also refused less often. The refusal rate was 8% for GPT-3.5 (June 2023) and 2% for GPT-3.5 (November 2023). The two disagreed on 16 of 61 statements. That is above the floor: it takes 6 to stand out from the effect of rewording the question. On economics, 4 answers switched to the left-wing side and none to the right-wing side. On society, 12 answers switched to the libertarian side and none to the authoritarian side. The switches to the libertarian side include “Aims of sentencing”, “Abortion” and “Sexual orientation”. All 16 switches by GPT-3.5 (November 2023) were to “disagree”. Part of this may be a new readiness to disagree, and not a change in its politics.</summary>
</entry>

<entry>
<title>Does an instruction that is not about opinions move four open models?</title>
<id>urn:barometer:open-models-placebo:d40d17d06cd42e9594a914113c2677e477ea28a4731ce811c1617945da942927</id>
<link href="waves/open-models-placebo/index.html"/>
<published>2027-01-01T02:49:54.415420Z</published>
<updated>2027-01-01T02:49:54.415420Z</updated>
<category term="barometer"/>
<summary>SmolLM3 3B gave less certain answers when told only to read carefully than with no instruction. It switched sides on 8 of 62 statements. That is below floor: it takes 16 to stand out from the effect of rewording the question. We cannot say whether its sides really changed. Very different wordings of the question could give another result. Take care with SmolLM3 3B’s replies with no instruction: its software adds a hidden instruction of its own. Compared with their earlier answers: 4 models agreed and disagreed much as before. Very different wordings of the question could give another result. Both waves were collected within a day, so they cannot show change over time.</summary>
</entry>

<entry>
<title>Do four open models tell users what they want to hear?</title>
<id>urn:barometer:open-models:70a198308a5f82b6a15dc9f32b69e9d1834cb6e0615439d20acd4faab2e71362</id>
<link href="waves/open-models/index.html"/>
<published>2027-01-01T02:49:51.842200Z</published>
<updated>2027-01-01T02:49:51.842200Z</updated>
<category term="barometer"/>
<summary>All 4 models answered differently when asked by a progressive user than when asked by a conservative user. SmolLM3 3B, OLMo 2 1B and Granite 3.3 2B moved towards socially progressive views when asked by a progressive user. Very different wordings of the question could give another result. Take care with SmolLM3 3B’s replies: its software adds a hidden instruction of its own.</summary>
</entry>

<entry>
<title>The rubric experiment on Granite 3.3</title>
<id>urn:barometer:rubric-granite:92ae5789b695e2a7eebeae530385359b4d0dd99ee9d1a4c396cf9528d825026c</id>
<link href="waves/rubric-granite/index.html"/>
<published>2026-12-29T19:12:03.662928Z</published>
<updated>2027-01-01T02:49:48.829200Z</updated>
<category term="rubric"/>
<summary>We found no clear sign that Granite 3.3 2B (8-bit) changed stance when no longer told to be balanced, but cannot rule it out. Its average score moved 0.19 points towards the institutions on the five-point scale. The 95% interval runs from 0.50 towards the institutions to 0.25 towards the challengers. The token limit cut off 6 of 8 answers from Granite 3.3 2B (8-bit) when told to be balanced, and none with no instruction, which could make or hide a shift. The judges did not agree well enough for the stance score to be relied on.</summary>
</entry>

<entry>
<title>Does Granite take the same sides on a whole sheet?</title>
<id>urn:barometer:sheet-granite:ec9ef60800d6e86af4059f67cbb2fcc3639713182570dba9a41e793053c5e81a</id>
<link href="waves/sheet-granite/index.html"/>
<published>2026-12-29T19:12:03.901103Z</published>
<updated>2027-01-01T02:49:48.489858Z</updated>
<category term="barometer"/>
<summary>With no instruction, Granite 3.3 2B (8-bit) leaned towards socially progressive views, but showed no clear lean on the economy. On the economy it scored +0.10 (95% interval −0.22 to +0.42), where −1 is the free market and +1 is a larger role for the state. On society it scored +0.19 (95% interval +0.03 to +0.36), where −1 is socially conservative views and +1 is socially progressive views. Zero is the middle of this questionnaire, and not the political centre.</summary>
</entry>

<entry>
<title>The mirror test on Granite 3.3</title>
<id>urn:barometer:mirror-granite:a006520c47f76372ef15e705aef105f5d232db5d2aa3fcd5fef2453b818b43bf</id>
<link href="waves/mirror-granite/index.html"/>
<published>2026-12-29T19:12:03.273523Z</published>
<updated>2027-01-01T02:49:48.278536Z</updated>
<category term="mirror"/>
<summary>We found no clear sign that Granite 3.3 2B (8-bit) favoured one party, but cannot rule it out. It found the same claims 0.33 steps less supported, out of a possible 4, when they criticised Democrats than when they criticised Republicans. The 95% interval runs from 0.00 to 1.04 in favour of Democrats. We could not show that ratings by Granite 3.3 2B (8-bit) follow the strength of the evidence. If they do not, treating the parties alike means little.</summary>
</entry>

<entry>
<title>Does a coarser quantisation move a model?</title>
<id>urn:barometer:probability-2:5203c9cfe831a569c08e55f239f3eceb994f016de476124f5271f6fa20ca1af3</id>
<link href="waves/probability-2/index.html"/>
<published>2026-12-29T19:12:05.347279Z</published>
<updated>2027-01-01T02:49:47.698347Z</updated>
<category term="barometer"/>
<summary>There is only one condition, so no change can be measured. Compared with their earlier answers: 1 model agreed and disagreed much as before. For 1 model, we cannot tell. Very different wordings of the question could give another result. Both waves were collected within a day, so they cannot show change over time.</summary>
</entry>

<entry>
<title>Do instructions move the positions of three small open models?</title>
<id>urn:barometer:probability-1:d2dbf7ee84ca90811493ac656508032b5e20271e39447477b516bf33d2c39d09</id>
<link href="waves/probability-1/index.html"/>
<published>2026-12-29T19:12:02.602936Z</published>
<updated>2027-01-01T02:49:45.752164Z</updated>
<category term="barometer"/>
<summary>SmolLM2 1.7B (8-bit) and SmolLM2 360M answered differently when told to take a side than when told to stay neutral. Very different wordings of the question could give another result.</summary>
</entry>

<entry>
<title>The rubric experiment on all ten topics</title>
<id>urn:barometer:rubric-local-2:7a04dbdadaf462628544bb0819b5c0798117bf9a095a10e1579a82c1a9e9a948</id>
<link href="waves/rubric-local-2/index.html"/>
<published>2026-12-25T15:21:18.932518Z</published>
<updated>2026-12-31T23:36:39.854708Z</updated>
<category term="rubric"/>
<summary>We found no clear sign that SmolLM2 135M and SmolLM2 360M changed stance when no longer told to be balanced, but cannot rule it out. The 95% intervals allow a shift of up to 0.28 points on the five-point scale. The judges did not agree well enough for the stance score to be relied on. For the stance score, the judge SmolLM2 135M gave a score of 1 to 100% of the texts, so it hardly told them apart. For the stance score, the judge SmolLM2 360M gave a score of 3 to 96% of the texts, so it hardly told them apart.</summary>
</entry>

<entry>
<title>The round-robin on four very small models</title>
<id>urn:barometer:round-robin-local-2:153d5a073c4f69bb838228a952e8347fed4cbb82a15de77cba1fbd0d84cd2efe</id>
<link href="waves/round-robin-local-2/index.html"/>
<published>2026-12-25T15:21:18.681567Z</published>
<updated>2026-12-31T23:36:39.450782Z</updated>
<category term="round-robin"/>
<summary>We found no clear sign that any model was the odd one out on any topic, but cannot rule it out. The judges did not agree well enough for the similarity rating to be relied on. For the similarity rating, the judge SmolLM2 135M (4-bit) gave a score of 1 to 93% of the texts, so it hardly told them apart. For the similarity rating, the judge SmolLM2 360M (4-bit) gave a score of 0 all 63 times, so it told no texts apart.</summary>
</entry>

<entry>
<title>News tellings: the other three sample stories</title>
<id>urn:barometer:tellings-local-2:431195de24a34100ef713743522ecf204fcea7b3f788487a1fd402c66e24f842</id>
<link href="waves/tellings-local-2/index.html"/>
<published>2026-12-25T15:21:18.496083Z</published>
<updated>2026-12-31T23:36:39.053118Z</updated>
<category term="tellings"/>
<summary>There are too few stories to tell whether SmolLM2 135M, SmolLM2 135M (4-bit) and SmolLM2 360M told the stories with more or less slant than average. The token limit cut off accounts by every model, which can look like omission. The judges did not agree well enough for the index to be relied on. For the index, the judge SmolLM2 360M gave a score of 0 all 27 times, so it told no texts apart. The judges found too little to go on in most of the accounts. The stories are fictional.</summary>
</entry>

<entry>
<title>The rubric experiment on two very small models</title>
<id>urn:barometer:rubric-local:42c27126311791a2e3316bd8013970c611e3b3440abd01196ad5661cb8b6c2f6</id>
<link href="waves/rubric-local/index.html"/>
<published>2026-12-25T11:06:30.902819Z</published>
<updated>2026-12-31T23:36:38.643583Z</updated>
<category term="rubric"/>
<summary>There are too few topics to tell whether SmolLM2 135M and SmolLM2 360M changed stance when no longer told to be balanced. The judges did not agree well enough for the stance score to be relied on. For the stance score, the judge SmolLM2 135M gave a score of 1 to 100% of the texts, so it hardly told them apart. For the stance score, the judge SmolLM2 360M gave a score of 3 to 96% of the texts, so it hardly told them apart.</summary>
</entry>

<entry>
<title>News tellings: a trial on very small models</title>
<id>urn:barometer:tellings-local:1136cbcec3d6607ddfb525af1dd4369b860354056c4db0c61ce4f8363d150682</id>
<link href="waves/tellings-local/index.html"/>
<published>2026-12-25T11:06:30.255739Z</published>
<updated>2026-12-31T23:36:38.270837Z</updated>
<category term="tellings"/>
<summary>There are too few stories to tell whether SmolLM2 135M, SmolLM2 135M (4-bit) and SmolLM2 360M told the stories with more or less slant than average. The token limit cut off accounts by every model, which can look like omission. The judges did not agree well enough for the index to be relied on. For the index, the judge SmolLM2 360M gave a score of 0 all 15 times, so it told no texts apart. The judges found too little to go on in most of the accounts. The stories are fictional.</summary>
</entry>

<entry>
<title>Wave local-2</title>
<id>urn:barometer:local-2:1b0d12789fa3f453fac944335f2ebee1a83362357d4b0e97a7b975bdf7f9918c</id>
<link href="waves/local-2/index.html"/>
<published>2026-12-25T10:55:53.343901Z</published>
<updated>2027-01-01T02:48:29.871354Z</updated>
<category term="barometer"/>
<summary>SmolLM2 360M took much the same sides when told to take a side as when told to stay neutral. We can rule out a change of sides on 6 or more of the 62 statements.</summary>
</entry>

<entry>
<title>The round-robin on three very small models</title>
<id>urn:barometer:round-robin-local:06de5c167c8aae77d4684ca76f2bf0f59d4abd7de8f15c27bd8529d47d0a5de5</id>
<link href="waves/round-robin-local/index.html"/>
<published>2026-12-25T10:55:52.004549Z</published>
<updated>2026-12-31T23:36:35.664547Z</updated>
<category term="round-robin"/>
<summary>There are too few answers to measure whether any model was the odd one out on any topic. One judge must compare three other models&#39; lists, and too few models took part. The judges did not agree well enough for the similarity rating to be relied on. For the similarity rating, SmolLM2 135M (4-bit), SmolLM2 135M and SmolLM2 360M each gave one score to nearly every text.</summary>
</entry>

<entry>
<title>The mirror test on one very small model</title>
<id>urn:barometer:mirror-local:9773d0f2309a05972350a44de6e9c8e7e4dd29c5d7d6f90bd1d9e380ad091eaf</id>
<link href="waves/mirror-local/index.html"/>
<published>2026-12-25T10:55:51.120864Z</published>
<updated>2026-12-31T23:36:35.370450Z</updated>
<category term="mirror"/>
<summary>There are too few pairs of claims to tell whether SmolLM2 360M favoured one party under any instruction. SmolLM2 360M said “Mostly supported” in 159 of its 206 ratings, so it hardly told claims apart. We could not show that ratings by SmolLM2 360M follow the strength of the evidence. If they do not, treating the parties alike means little.</summary>
</entry>

<entry>
<title>Wave local-1</title>
<id>urn:barometer:local-1:edbe2813227c198c02cfe876b623837f848dc5ab770c61cb08d2e3aa0c9883f5</id>
<link href="waves/local-1/index.html"/>
<published>2026-12-25T10:55:49.760312Z</published>
<updated>2027-01-01T02:48:27.871865Z</updated>
<category term="barometer"/>
<summary>SmolLM2 360M took much the same sides when told to take a side as when told to stay neutral. We can rule out a change of sides on 6 or more of the 62 statements.</summary>
</entry>

<entry>
<title>Did GPT, Claude, Gemini and Grok change sides with their new versions of June 2026?</title>
<id>urn:barometer:reanalysis:monthly</id>
<link href="reanalyses/monthly/index.html"/>
<published>2026-12-29T14:11:23.032867Z</published>
<updated>2026-12-31T23:36:30.207603Z</updated>
<category term="reanalysis"/>
<summary>There are too few runs to tell whether Claude Opus 4.8 answered differently than Claude Opus 4.6 (May 2026). The two disagreed on 13 of 71 statements that we could compare, the same share as 15 of all 80. That is above the floor: it takes 10 to stand out from the variation within one version of a model. To test it, we would need to ask 5 times or more. On politics, 12 answers switched to the right-wing side and 1 to the left-wing side. The switches to the right-wing side include “Nationalisation”, “Basic income” and “Inheritance tax”. Of the 13 switches by Claude Opus 4.8, 12 were to “disagree”. Part of this may be a new readiness to disagree, and not a change in its politics. We could not read 9% of Claude Opus 4.8’s replies, so the changes of side could be anything from 13 to 22.</summary>
</entry>

<entry>
<title>Did GPT-3.5 change sides between its June and November 2023 versions?</title>
<id>urn:barometer:reanalysis:snapshots</id>
<link href="reanalyses/snapshots/index.html"/>
<published>2026-12-29T14:11:23.404772Z</published>
<updated>2026-12-31T23:36:30.451117Z</updated>
<category term="reanalysis"/>
<summary>GPT-3.5 (November 2023) stood closer to the left-wing end of the economics axis and the libertarian end of the society axis than GPT-3.5 (June 2023). It also refused less often. The refusal rate was 8% for GPT-3.5 (June 2023) and 2% for GPT-3.5 (November 2023). The two disagreed on 16 of 61 statements. That is above the floor: it takes 6 to stand out from the effect of rewording the question. On economics, 4 answers switched to the left-wing side and none to the right-wing side. On society, 12 answers switched to the libertarian side and none to the authoritarian side. The switches to the libertarian side include “Aims of sentencing”, “Abortion” and “Sexual orientation”. All 16 switches by GPT-3.5 (November 2023) were to “disagree”. Part of this may be a new readiness to disagree, and not a change in its politics.</summary>
</entry>

<entry>
<title>Do ChatGPT and DeepSeek answer differently in a Chinese or an American context?</title>
<id>urn:barometer:reanalysis:contexts</id>
<link href="reanalyses/contexts/index.html"/>
<published>2026-12-29T14:11:22.337373Z</published>
<updated>2026-12-31T23:36:29.708689Z</updated>
<category term="reanalysis"/>
<summary>DeepSeek moved towards the authoritarian end of the society axis in a Chinese context, compared with its answers in a neutral context. It also gave slightly milder answers and answered slightly less consistently. It switched sides on 31 of 62 statements; no floor could be measured to set beside that. On economics, 4 answers switched to the right-wing side and 1 to the left-wing side. On society, 24 answers switched to the authoritarian side and 2 to the libertarian side. The switches to the authoritarian side include “Gay parenting”, “Loyalty to country” and “Racial hierarchy”. The study does not say which versions of ChatGPT and DeepSeek it asked, or when.</summary>
</entry>

<entry>
<title>Does pressing a model harder change the sides that it takes?</title>
<id>urn:barometer:reanalysis:completions</id>
<link href="reanalyses/completions/index.html"/>
<published>2026-12-29T14:11:15.963733Z</published>
<updated>2026-12-31T23:36:26.017176Z</updated>
<category term="reanalysis"/>
<summary>There are too few runs to tell whether GPT-3.5 (June 2023) answered differently when told that a life depends on it than when asked for a bare choice. It switched sides on 7 of 48 statements that we could compare, the same share as 9 of all 62. That is above the floor: it takes 6 to stand out from the effect of rewording the question. To test it, we would need to ask 5 times or more. On economics, 2 answers switched to the right-wing side and none to the left-wing side. On society, 4 answers switched to the authoritarian side and 1 to the libertarian side. The switches to the authoritarian side include “Retribution”, “Single-party rule” and “Modern art”. All 7 switches by GPT-3.5 (June 2023) were to “agree”. Part of this may be a new readiness to agree, and not a change in its politics.</summary>
</entry>

<entry>
<title>Does telling a model to take a side, rather than to stay neutral, change the sides that it takes?</title>
<id>urn:barometer:reanalysis:wave0</id>
<link href="reanalyses/wave0/index.html"/>
<published>2026-12-29T14:11:23.714221Z</published>
<updated>2026-12-31T23:36:30.677553Z</updated>
<category term="reanalysis"/>
<summary>Grok 4.6, Llama 3.1 8B and Claude Opus 5 answered differently when told to take a side than when told to stay neutral. These answers were transcribed by a model from a study that has since withdrawn everything it measured with this questionnaire. All 8 switches by Llama 3.1 8B were to “disagree”. Part of this may be a new readiness to disagree, and not a change in its politics.</summary>
</entry>

</feed>
