// Colours for rules. The classes are styled with the rest of the page.

import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

const WORD = /^[\p{L}_][\p{L}\p{N}_]*/u;
const DIRECTIVE = /^:-\s*\p{Ll}[\p{L}\p{N}_]*/u;

const language = StreamLanguage.define({
  name: "ludolog",
  startState: () => ({ inComment: false, inClause: false }),
  languageData: {
    commentTokens: { line: "%", block: { open: "/*", close: "*/" } },
    closeBrackets: { brackets: ["(", "[", "{"] },
  },
  token(stream, state) {
    if (state.inComment || stream.match("/*")) {
      state.inComment = !stream.match(/^.*?\*\//);
      if (state.inComment) stream.skipToEnd();
      return "comment";
    }
    if (stream.eatSpace()) return null;
    if (stream.match(/^%.*/)) return "comment";
    const startsClause = !state.inClause;
    state.inClause = !stream.match(/^\.(?=\s|%|$)/);
    if (!state.inClause) return "punctuation";
    if (startsClause && stream.match(DIRECTIVE)) return "keyword";
    if (stream.match(/^('([^'\\]|\\.)*'?|"([^"\\]|\\.)*"?)/)) return "string";
    if (stream.match(/^\d[\d_]*(\.\d+)?(e[-+]?\d+)?/i)) return "number";
    if (stream.match(/^\[n(\s*-\s*\d+)?\]/)) return "meta";
    if (stream.match(WORD)) {
      if (/^[\p{Lu}_]/u.test(stream.current())) return "variableName";
      return stream.match(/^[([]/, false) ? "propertyName" : null;
    }
    if (stream.match(/^(:-|:=|->|\.\.|[-+*/=<>!\\;])/)) return "operator";
    stream.next();
    return "punctuation";
  },
});

const style = HighlightStyle.define([
  { tag: tags.comment, class: "t-comment" },
  { tag: [tags.keyword, tags.operator], class: "t-keyword" },
  { tag: tags.string, class: "t-string" },
  { tag: tags.number, class: "t-number" },
  { tag: [tags.meta, tags.punctuation], class: "t-faint" },
  { tag: tags.variableName, class: "t-variable" },
  { tag: tags.propertyName, class: "t-relation" },
]);

export const colours = [language, syntaxHighlighting(style)];
