/** With the pieces that contractions break into. */
const ENGLISH = `a about above after again all also am an and any are aren as at be because been before being
below between both but by can cannot could couldn d did didn do does doesn doing don down during each else few
for from further had hadn has hasn have haven having he her here hers him his how i if in into is isn it its
itself just ll m may me might more most must my myself no nor not now of off on once only or other our ours out
over own please re s same shall she should shouldn so some such t than that the their theirs them then there
these they this those through to too under until up us ve very was wasn we were weren what when where which
while who whom whose why will with won would wouldn you your yours`;

/** Courtesies, and the ways of asking that any request may use. */
const CONVERSATION = `actually ah anyway anything basically cheers everyone hello hey hi hmm kindly lol maybe
nope oh ok okay oops perhaps pls quite really something sorry sure thank thanks thing things thx uh um want wanted
wants wondering wow yeah yep yes`;

/** Spanish, Portuguese, French and German, without accents and without what means something in English. */
const EUROPEAN = `al como con cual de del donde el en esta este esto la las lo los mas mi mis muy para pero por
que su sus un una uno y da dos em meu minha nao um uma au aux avec ce cette dans du est je le les mes mon pas
pour qui sur une aber auf aus bei bitte das dem den der des ein eine einem einen einer fur ich im ist kann
mein meine meinem meinen meiner mir nicht oder ohne sich sie sind und von wie zu zum zur`;

const CHINESE = "的 了 和 在 是 我 你 请 把 帮我 我的 我们 一个 一下 这个 那个 可以 如何 怎么 什么";

/** Words that hold a sentence together and say nothing of its subject. They are never indexed. */
export const STOP_WORDS = new Set(`${ENGLISH} ${CONVERSATION} ${EUROPEAN} ${CHINESE}`.split(/\s+/));

/** One of these gives away a query in another language even when it has no accent. */
export const FOREIGN_STOP_WORDS = new Set(EUROPEAN.split(/\s+/));
