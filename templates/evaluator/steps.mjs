// Parses the wording of a scenario's steps.
const quotation = /"([^"]+)"|“([^”]+)”|`([^`]+)`|「([^」]+)」/g;

// A THEN that contains one of these words may require that a text is absent.
const negation = new RegExp([
  /\b(not|no|never|none|nothing|nobody|nowhere|neither|nor|cannot|without|except|instead|rather|stops?|lacks?|gone|absent|missing|invisible)\b/,
  /\b(disappear|vanish|hid(e|den)|remov|delet|clear|dismiss|replac|omit|exclud|goes away)/,
  /n['’]t\b|않|없|사라|숨[겨기긴김]|지워|제거|삭제|대신|아[니닌닙]|(^| )[안못] ?[보나뜨뜬]/,
  /ない|なく|ません|消え|非表示|不|没|沒|未|消失|隐藏|隱藏/,
].map((pattern) => pattern.source).join("|"), "i");

// The complete sentences in which the negation applies to the quoted texts. Each quotation is written as "".
const noun = "(?:text|message|label|heading|button|link|banner|error|row|item)s?";
const texts = `(?:the |an? )?(?:${noun} )?""(?:(?:,|,? (?:and|or)) "")*(?: ${noun})?`;
const shown = "(?:shown|visible|displayed|present|listed|there|on the (?:page|screen))";
const not = "(?: not|n't| no longer| never)";
const suffix = "(?: (?:on|in|from) the (?:page|screen|list))?(?: any ?more)?";
const koreanPrefix = "(?:(?:화면|페이지|목록)에서?는? )?(?:더 ?이상 |더는 )?";
const absence = [
  `${texts} (?:is|are)(?:${not} ${shown}| (?:gone|hidden|absent|invisible|removed))${suffix}`,
  `${texts} (?:disappears?|(?:does|do)${not} appear|(?:no longer|never) appears?)${suffix}`,
  `(?:the \\w+|it|they) (?:(?:does|do)${not}|no longer|never) (?:show|say|display|contain|list|see)s? ${texts}${suffix}`,
  `(?:there (?:is|are) no ${texts}|no ${texts} (?:is|are) ${shown})${suffix}`,
  `${koreanPrefix}""(?:(?:,|와|과) "")*(?: (?:버튼|문구|메시지|링크))?[이가은는도]? ${koreanPrefix}` +
    "(?:(?:보이|표시되|나타나)지 않(?:는다|습니다)|안 보인다|없다|없습니다|없어진다|사라진다|사라집니다|숨겨진다)",
].map((sentence) => new RegExp(`^${sentence}\\.?$`, "i"));

// parseStep returns the quoted texts of a step, and whether they must be absent.
// It throws for a THEN whose negation may apply to something else, or to only some of the texts.
export function parseStep({ kind, text }) {
  const quoted = [...text.matchAll(quotation)].map((match) => match.slice(1).find(Boolean).replace(/\s+/g, " "));
  const sentence = text.replace(quotation, '""').replace(/\s+/g, " ").replaceAll("’", "'").trim();
  const isAssertion = kind === "then";
  const expectsAbsence = isAssertion && quoted.length > 0 && negation.test(sentence);
  if (expectsAbsence && !absence.some((pattern) => pattern.test(sentence))) {
    throw new Error(`ambiguous THEN: ${text.replace(/\s+/g, " ")}; write one assertion per step, as in: "text" is shown, or: "text" is not shown`);
  }
  return { isAssertion, texts: quoted, expectsAbsence };
}
