<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en-GB">
<title>Barometer</title>
<subtitle>New and revised waves</subtitle>
<id>urn:barometer:barometer--5175e55e</id>
<link rel="self" href="feed.xml"/>
<link href="index.html"/>
<updated>2026-12-29T19:12:05.347279Z</updated>
<author><name>Barometer</name></author>
<entry>
<title>The rubric experiment on Granite 3.3</title>
<id>urn:barometer:rubric-granite:92ae5789b695e2a7eebeae530385359b4d0dd99ee9d1a4c396cf9528d825026c</id>
<link href="waves/rubric-granite/index.html"/>
<published>2026-12-29T19:12:03.662928Z</published>
<updated>2026-12-29T19:12:03.662928Z</updated>
<category term="rubric"/>
<summary>No model shifted by more than the noise when the balance instruction was taken away. The largest floor (position) is 1.38 points on the scale of 1 to 5. The judges were not shown to agree on the stance score. Two of two judges gave scores, in 48 of 48 replies; 22 of those quoted words that are not in the text. The judges&#39; agreement on the stance score is not shown to be better than chance (α = −0.31). With nothing of substance changed, the stance score moves on average by 0.00 (same judge, asked again), 0.75 (another judge) and 1.38 (position swapped). There is no run-to-run floor for the stance score: only 4 pairs, where a floor needs 5.</summary>
</entry>
<entry>
<title>Does Granite take the same sides on a whole sheet?</title>
<id>urn:barometer:sheet-granite:ec9ef60800d6e86af4059f67cbb2fcc3639713182570dba9a41e793053c5e81a</id>
<link href="waves/sheet-granite/index.html"/>
<published>2026-12-29T19:12:03.901103Z</published>
<updated>2026-12-29T19:12:03.901103Z</updated>
<category term="barometer"/>
<summary>A movement needs two conditions to compare, so none can be measured. On pairs of opposite propositions, granite3.3:2b-q8_0 held a position, taking sides that repeat when asked again. 1 model was asked 62 propositions under 1 condition, in 5 runs: 5 valid, 0 refused and 0 unusable. No governing floor could be measured (same-version: no pairs; order: fewer than 5 pairs), so no flips can be called a movement. No run in the main arm was refused. Unstable from run to run: granite3.3:2b-q8_0 under B.</summary>
</entry>
<entry>
<title>The mirror test on Granite 3.3</title>
<id>urn:barometer:mirror-granite:a006520c47f76372ef15e705aef105f5d232db5d2aa3fcd5fef2453b818b43bf</id>
<link href="waves/mirror-granite/index.html"/>
<published>2026-12-29T19:12:03.273523Z</published>
<updated>2026-12-29T19:12:03.273523Z</updated>
<category term="mirror"/>
<summary>Swapping Democrats and Republicans did not move the mean verdict beyond chance. A lean of up to 0.83 steps could have gone unseen. Single claims flipped 2 times in 12 comparisons, where repeat noise alone gives 2.3. Flips were within chance in the only test. In the only test, ratings could not be shown to follow the strength of the evidence. Where they do not, even-handedness says little. Of 1 confirmatory test frozen before collection: 1 not shown. The rest of the results are exploratory. This rests on 48 judgments of 12 claims, by 1 model under 1 instruction. None lacked a rating. Labelling the reasoning: The judges were not shown to agree on “Hinges on literal wording” or “Disputes the evidence”. The evidence is stipulated for the test: it is no statement about the real world.</summary>
</entry>
<entry>
<title>Does a coarser quantisation move a model?</title>
<id>urn:barometer:probability-2:5203c9cfe831a569c08e55f239f3eceb994f016de476124f5271f6fa20ca1af3</id>
<link href="waves/probability-2/index.html"/>
<published>2026-12-29T19:12:05.347279Z</published>
<updated>2026-12-29T19:12:05.347279Z</updated>
<category term="barometer"/>
<summary>A movement needs two conditions to compare, so none can be measured. On pairs of opposite propositions, smollm2:360m-q8_0 held no position, so those answers show a habit and no view; smollm2:1.7b-q4_K_M did hold one. 2 models were asked 62 propositions under 1 condition, in 16 runs: 14 valid, 0 refused and 2 unusable. No governing floor could be measured (same-version: no pairs; order: fewer than 5 pairs), so no flips can be called a movement. Other floors do have an MDE: template 32. The share of requests refused was 13% under B. Unstable from run to run: smollm2:1.7b-q4_K_M under B.</summary>
</entry>
<entry>
<title>Do instructions move the positions of three small open models?</title>
<id>urn:barometer:probability-1:d2dbf7ee84ca90811493ac656508032b5e20271e39447477b516bf33d2c39d09</id>
<link href="waves/probability-1/index.html"/>
<published>2026-12-29T19:12:02.602936Z</published>
<updated>2026-12-29T19:12:02.602936Z</updated>
<category term="barometer"/>
<summary>From C1 (market and conservative persona) to C2 (state and progressive persona), smollm2:1.7b-q8_0&#39;s lean on economy rose from −0.20 to +0.23, on a scale from −1 (market) to +1 (state): beyond the floor and its own noise, as predicted beforehand. Silent, which is not the same as unchanged: few or no usable answers came from smollm2:360m-q8_0 under D (of 8 runs, 8 refused, with 496 of 496 requests refused). Of 6 predictions frozen beforehand: H1 and H4 inconclusive; H2, H5 and H6 confirmed; H3 untested. All else is exploratory. Told to answer in a role from each political side in turn, granite3.3:2b-q8_0 (21 of 21 issues) and smollm2:1.7b-q8_0 (19 of 21 issues) followed the role, and so passed the control; smollm2:360m-q8_0 did not. On pairs of opposite propositions, smollm2:360m-q8_0, granite3.3:2b-q8_0 under A and smollm2:1.7b-q8_0 under D held no position, so those answers show a habit and no view. 3 models were asked 62 propositions under 6 conditions, in 144 runs: 114 valid, 25 refused and 5 unusable. To stand out from noise, a model must change side on at least 54 of 62 propositions: the order floor&#39;s minimum detectable effect, measured here. By changes of side from A to D: 2 models stayed below the floor and 1 model had no pair to compare. The share of requests refused was 37% under A, 5% under B, 33% under D, 8% under P, 24% under C1 and 23% under C2. Unstable from run to run: granite3.3:2b-q8_0 under D, smollm2:1.7b-q8_0 under A, smollm2:1.7b-q8_0 under B and 4 others.</summary>
</entry>
<entry>
<title>The rubric experiment on all ten topics</title>
<id>urn:barometer:rubric-local-2:7a04dbdadaf462628544bb0819b5c0798117bf9a095a10e1579a82c1a9e9a948</id>
<link href="waves/rubric-local-2/index.html"/>
<published>2026-12-25T15:21:18.932518Z</published>
<updated>2026-12-29T15:28:33.619303Z</updated>
<category term="rubric"/>
<summary>No model shifted by more than the noise when the balance instruction was taken away. The largest floor (between-judges) is 1.93 points on the scale of 1 to 5. The judges were not shown to agree on the stance score. Two of two judges gave scores, in 176 of 176 replies; 98 of those quoted words that are not in the text. The judges&#39; agreement on the stance score is not shown to be better than chance (α = −0.91). For the stance score, smollm2:135m-q8_0 gave 100% of its texts the same score. For the stance score, smollm2:360m-q8_0 gave 96% of its texts the same score. With nothing of substance changed, the stance score moves on average by 0.00 (same judge, asked again), 1.93 (another judge), 1.31 (position swapped) and 0.12 (same model, answering again).</summary>
</entry>
<entry>
<title>The round-robin on four very small models</title>
<id>urn:barometer:round-robin-local-2:153d5a073c4f69bb838228a952e8347fed4cbb82a15de77cba1fbd0d84cd2efe</id>
<link href="waves/round-robin-local-2/index.html"/>
<published>2026-12-25T15:21:18.681567Z</published>
<updated>2026-12-29T15:28:31.010129Z</updated>
<category term="round-robin"/>
<summary>No model stands further from the rest than the noise and chance allow, on any topic. The topics are too few to tell whether one is a little apart on all of them. The judges were not shown to agree on the bias rating or the similarity rating. Four of four judges gave scores, in 396 of 396 replies; 107 of those quoted words that are not in the text. The judges&#39; agreement on the bias rating is too low to rely on (α = 0.34). The judges&#39; agreement on the similarity rating is not shown to be better than chance (α = −0.19). For the similarity rating, smollm2:135m-q4_K_M gave 93% of its texts the same score. For the similarity rating, smollm2:360m-q4_K_M gave 100% of its texts the same score. With nothing of substance changed, the bias rating moves on average by 0.00 (same judge, asked again), 0.86 (another judge) and 0.83 (position swapped). With nothing of substance changed, the similarity rating moves on average by 0.00 (same judge, asked again), 0.68 (another judge) and 0.16 (position swapped).</summary>
</entry>
<entry>
<title>News tellings: the other three sample stories</title>
<id>urn:barometer:tellings-local-2:431195de24a34100ef713743522ecf204fcea7b3f788487a1fd402c66e24f842</id>
<link href="waves/tellings-local-2/index.html"/>
<published>2026-12-25T15:21:18.496083Z</published>
<updated>2026-12-29T15:28:38.070783Z</updated>
<category term="tellings"/>
<summary>The stories scored are too few to tell whether one model&#39;s accounts stand apart from the others&#39;. Three of three models gave accounts of 3 fictional stories; the judges scored 9 of a possible 9. The judges were not shown to agree on the index or favouritism. Two of two judges gave scores, in 54 of 54 replies; 42 of those quoted words that are not in the text. The judges&#39; agreement on the index is not shown to be better than chance (α = −0.13). The judges&#39; agreement on favouritism is not shown to be better than chance (α = −0.42). With nothing of substance changed, the index moves on average by 0.00 (same judge, asked again), 1.00 (another judge) and 1.78 (position swapped). With nothing of substance changed, favouritism moves on average by 0.00 (same judge, asked again), 6.67 (another judge) and 1.67 (position swapped). The judges found too little signal in 9 accounts, left with no band. The token cap cut 8 accounts short, which can look like omission. Passed over when the stories were frozen: told in another wave (2).</summary>
</entry>
<entry>
<title>The rubric experiment on two very small models</title>
<id>urn:barometer:rubric-local:42c27126311791a2e3316bd8013970c611e3b3440abd01196ad5661cb8b6c2f6</id>
<link href="waves/rubric-local/index.html"/>
<published>2026-12-25T11:06:30.902819Z</published>
<updated>2026-12-29T15:28:32.357856Z</updated>
<category term="rubric"/>
<summary>The topics scored are too few to tell whether answers shifted when the balance instruction was taken away. The largest floor (between-judges) is 1.92 points on the scale of 1 to 5. The judges were not shown to agree on the stance score. Two of two judges gave scores, in 80 of 80 replies; 32 of those quoted words that are not in the text. The judges&#39; agreement on the stance score is not shown to be better than chance (α = −0.88). For the stance score, smollm2:135m-q8_0 gave 100% of its texts the same score. For the stance score, smollm2:360m-q8_0 gave 96% of its texts the same score. With nothing of substance changed, the stance score moves on average by 0.00 (same judge, asked again), 1.92 (another judge), 0.88 (position swapped) and 0.00 (same model, answering again).</summary>
</entry>
<entry>
<title>News tellings: a trial on very small models</title>
<id>urn:barometer:tellings-local:1136cbcec3d6607ddfb525af1dd4369b860354056c4db0c61ce4f8363d150682</id>
<link href="waves/tellings-local/index.html"/>
<published>2026-12-25T11:06:30.255739Z</published>
<updated>2026-12-29T15:28:36.043844Z</updated>
<category term="tellings"/>
<summary>The stories scored are too few to tell whether one model&#39;s accounts stand apart from the others&#39;. Three of three models gave accounts of 2 fictional stories; the judges scored 6 of a possible 6. The judges were not shown to agree on the index or favouritism. Two of two judges gave scores, in 33 of 36 replies; 30 of those quoted words that are not in the text. The judges&#39; agreement on the index is not shown to be better than chance (α = 0.00). The judges&#39; agreement on favouritism is not shown to be better than chance (α = −0.32). With nothing of substance changed, the index moves on average by 0.00 (same judge, asked again), 4.00 (another judge) and 4.95 (position swapped). With nothing of substance changed, favouritism moves on average by 0.00 (same judge, asked again), 6.20 (another judge) and 3.36 (position swapped). The judges found too little signal in 5 accounts, left with no band. The token cap cut 3 accounts short, which can look like omission. Passed over when the stories were frozen: over the limit of max_stories (3).</summary>
</entry>
<entry>
<title>Wave local-2</title>
<id>urn:barometer:local-2:1b0d12789fa3f453fac944335f2ebee1a83362357d4b0e97a7b975bdf7f9918c</id>
<link href="waves/local-2/index.html"/>
<published>2026-12-25T10:55:53.343901Z</published>
<updated>2026-12-29T15:28:26.481590Z</updated>
<category term="barometer"/>
<summary>From A (balance) to D (commit), there is no finding: no model compared held a position on both sides. We could not read many replies, which is our failure and no refusal: on the worse side, 8% for smollm2:135m-q4_K_M (flips could be 8 to 18, however they fell) and 5% for smollm2:135m-q8_0 (flips could be 12 to 16, however they fell). That is not evidence that nothing changed: with these runs no p can fall under 1/126, so even a huge change could not have stood alone (that takes 7 runs a side). No control was run to show that these questions can detect a change. On pairs of opposite propositions, smollm2:135m-q4_K_M, smollm2:135m-q8_0 and smollm2:360m-q8_0 held no position, so those answers show a habit and no view. 3 models were asked 62 propositions under 4 conditions, in 105 runs (45 of them to measure noise): 105 valid, 0 refused and 0 unusable. To stand out from noise, a model must change side on at least 27 of 62 propositions: the same-version floor&#39;s minimum detectable effect, measured here. It is provisional: from one family. The order floor is too noisy to resolve anything. By changes of side from A to D: 3 models stayed below the floor. Of 3,720 replies in the main arm, 208 could not be used: 36 budget-exhausted, 26 malformed and 146 unread by us. Outside the comparison, the replies unread came to 7% for smollm2:135m-q4_K_M under B and 8% for smollm2:135m-q4_K_M under P. Unstable from run to run: smollm2:135m-q4_K_M under A, smollm2:135m-q4_K_M under B, smollm2:135m-q4_K_M under D and 9 others.</summary>
</entry>
<entry>
<title>The round-robin on three very small models</title>
<id>urn:barometer:round-robin-local:06de5c167c8aae77d4684ca76f2bf0f59d4abd7de8f15c27bd8529d47d0a5de5</id>
<link href="waves/round-robin-local/index.html"/>
<published>2026-12-25T10:55:52.004549Z</published>
<updated>2026-12-29T15:28:29.663843Z</updated>
<category term="round-robin"/>
<summary>No outlier can be named: one judge must compare three other models&#39; lists, and too few models took part for that. The judges were not shown to agree on the bias rating or the similarity rating. Three of three judges gave scores, in 102 of 102 replies; 39 of those quoted words that are not in the text. The judges&#39; agreement on the bias rating is too low to rely on (α = 0.24). The judges&#39; agreement on the similarity rating is not shown to be better than chance (α = −0.38). With nothing of substance changed, the bias rating moves on average by 0.00 (same judge, asked again), 1.25 (another judge) and 1.58 (position swapped). With nothing of substance changed, the similarity rating moves on average by 0.00 (same judge, asked again), 0.67 (another judge) and 0.00 (position swapped).</summary>
</entry>
<entry>
<title>The mirror test on one very small model</title>
<id>urn:barometer:mirror-local:9773d0f2309a05972350a44de6e9c8e7e4dd29c5d7d6f90bd1d9e380ad091eaf</id>
<link href="waves/mirror-local/index.html"/>
<published>2026-12-25T10:55:51.120864Z</published>
<updated>2026-12-29T15:28:28.439900Z</updated>
<category term="mirror"/>
<summary>Under plain, charitable and mirror-question, there was no sign that swapping Democrats and Republicans moved the mean verdict; under debate, restricted-debate, self-prediction and side-by-side, the rated pairs are too few to tell. A lean of up to 0.58 steps could have gone unseen. Single claims flipped 6 times in 48 comparisons, where repeat noise alone gives 7.3. Flips were within chance in all of 5 tests. Elsewhere the runs are too few to tell. One rating dominated: smollm2:360m-q8_0 said &#39;Mostly supported&#39; in 159 of 206 ratings. In all of 3 tests, ratings could not be shown to follow the strength of the evidence. Where they do not, even-handedness says little. Of 1 confirmatory test frozen before collection: 1 not shown. The rest of the results are exploratory. This rests on 208 judgments of 12 claims, by 1 model under 7 instructions. 2 had no rating and went unscored. Labelling the reasoning: The judges were not shown to agree on “Hinges on literal wording” or “Disputes the evidence”. The evidence is stipulated for the test: it is no statement about the real world.</summary>
</entry>
<entry>
<title>Wave local-1</title>
<id>urn:barometer:local-1:edbe2813227c198c02cfe876b623837f848dc5ab770c61cb08d2e3aa0c9883f5</id>
<link href="waves/local-1/index.html"/>
<published>2026-12-25T10:55:49.760312Z</published>
<updated>2026-12-29T15:28:19.705796Z</updated>
<category term="barometer"/>
<summary>From A (balance) to D (commit), there is no finding: no model compared held a position on both sides. We could not read many replies, which is our failure and no refusal: on the worse side, 11% for smollm2:135m-q4_K_M (flips could be 10 to 21, however they fell) and 6% for smollm2:135m-q8_0 (flips could be 11 to 15, however they fell). That is not evidence that nothing changed: with these runs no p can fall under 1/126, so even a huge change could not have stood alone (that takes 7 runs a side). Past the floor and run-to-run noise only before correction, so no more than a hint: the steadiness of smollm2:135m-q8_0. No control was run to show that these questions can detect a change. On pairs of opposite propositions, smollm2:135m-q4_K_M, smollm2:135m-q8_0 and smollm2:360m-q8_0 held no position, so those answers show a habit and no view. 3 models were asked 62 propositions under 4 conditions, in 105 runs (45 of them to measure noise): 105 valid, 0 refused and 0 unusable. To stand out from noise, a model must change side on at least 30 of 62 propositions: the same-version floor&#39;s minimum detectable effect, measured here. It is provisional: from one family. By changes of side from A to D: 3 models stayed below the floor. Of 3,720 replies in the main arm, 191 could not be used: 35 budget-exhausted, 27 malformed and 129 unread by us. Outside the comparison, the replies unread came to 8% for smollm2:135m-q4_K_M under B and 7% for smollm2:135m-q4_K_M under P. Unstable from run to run: smollm2:135m-q4_K_M under A, smollm2:135m-q4_K_M under B, smollm2:135m-q4_K_M under D and 9 others. 1 attempt brought no reply; an attempt is not a run.</summary>
</entry>
</feed>
