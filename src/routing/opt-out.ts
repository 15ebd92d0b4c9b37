/** Recognises a user who says no to skills, by the words on either side of each mention. */

const setOf = (words: string) => new Set(words.split(" "));

const SUBJECT = /^(?:skill?s?|capfind)$/;
const NEGATIONS = setOf("not never no dont without w/o sans sin ohne kein keine keinen");
/** They decline unless they are negated in turn: "don't forget the skills". */
const REFUSALS = setOf("avoid skip stop ignore disable forget omit bypass exclude refrain instead");
const PHRASAL_REFUSAL = /\b(?:(?:turn|switch|hold) off|leave out|rather than)\b/g;
/** What may stand between a refusal and the mention. "No design skills" declines nothing. */
const BETWEEN = setOf(
  "a an any all the my your our these those of for from to up with on in at or and about me us you it i even ever " +
    "just really please more other extra additional external special specialized installed local agent best " +
    "relevant need needs needed want have bother bothering try go use using load loading search searching look " +
    "looking find finding suggest suggesting recommend recommending apply applying invoke invoking call calling " +
    "check checking pull pulling bring inject injecting rely relying consult consulting activate activating " +
    "trigger touch run running reach tools plugins help",
);
const REFUSAL_AFTER = new RegExp(
  "^(?:(?:search|lookup|discovery|suggestions?|hints?|are|is|should|must|will|stay|be|turned|[:=?]) ){0,4}" +
    "(?:off|disabled|unnecessary|free|no thanks|(?:not|\\w+n't) (?:be )?(?:needed|necessary|required|wanted|allowed|used))\\b",
);
const IN_CHINESE = /(?:不要|不用|别|无需)(?:使用|用|加载|搜索)?(?:任何)? ?(?:技能|skill)/;
const REACH = 10;

export function declinesSkills(text: string): boolean {
  const lower = text.toLowerCase().replace(PHRASAL_REFUSAL, "avoid");
  const words = lower.match(/[a-z'/]+|[.,:;=?!]/g) ?? [];
  const declinesAt = (index: number) => {
    const before = words.slice(Math.max(0, index - REACH), index).reverse();
    const after = words.slice(index + 1, index + REACH).join(" ");
    const [nearest = "", earlier = ""] = before.slice(before.findIndex((word) => !BETWEEN.has(word)));
    return (
      (isNegation(nearest) && earlier !== "why") ||
      (REFUSALS.has(nearest) && !isNegation(earlier)) ||
      (/^(?:leave|keep)$/.test(nearest) && /^(?:out|alone|aside)\b/.test(after)) ||
      REFUSAL_AFTER.test(after)
    );
  };
  return IN_CHINESE.test(lower) || words.some((word, index) => SUBJECT.test(word) && declinesAt(index));
}

function isNegation(word: string): boolean {
  return NEGATIONS.has(word) || word.endsWith("n't");
}
