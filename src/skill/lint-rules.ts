import { findingMaker } from "./finding.js";

/** `medium` breaks the Agent Skills specification or the skill itself; `low` is advice. */
export const lintFinding = findingMaker({
  INVALID_NAME: {
    level: "medium",
    hint: "Use up to 64 lowercase letters and digits, joined by single hyphens.",
  },
  NAME_MISMATCH: { level: "medium", hint: "Make them equal: some agents list the one and some the other." },
  DESCRIPTION_TOO_LONG: { level: "medium", hint: "Shorten it: some agents refuse such a skill." },
  INVALID_FIELD: { level: "medium", hint: "Correct the value, or remove the key." },
  FILE_NAME_CASE: { level: "medium", hint: "Rename it to SKILL.md." },
  BROKEN_LINK: { level: "medium", hint: "Add the file, or correct the link." },
  UNKNOWN_KEY: { level: "low", hint: "Check the spelling, or move it under metadata." },
  EMPTY_BODY: { level: "low", hint: "Write the instructions below the frontmatter." },
  BODY_TOO_LONG: { level: "low", hint: "Move the details to files that it links to." },
  VAGUE_DESCRIPTION: {
    level: "low",
    hint: "Say what it does and when to use it, in words a task would use.",
  },
  SIMILAR_DESCRIPTION: { level: "low", hint: "Say what sets this skill apart." },
  BROAD_ALLOWED_TOOLS: {
    level: "low",
    hint: "Narrow it to what the skill runs, such as Bash(git status:*).",
  },
  MCP_SERVER_MISSING: { level: "low", hint: "Add or enable that server in your agent." },
  VERSION_MISSING: { level: "info", hint: "Add metadata.version, so that releases can be told apart." },
  SCANNER_UNAVAILABLE: { level: "info", hint: "Install it if you want a second opinion." },
});
