import { skillText } from "../support/sandbox.js";

/** The files of a skill at each of these folders, named after it. */
export function skillsAt(...folders) {
  return Object.fromEntries(
    folders.map((folder) => {
      const name = folder.split("/").at(-1);
      return [`${folder}/SKILL.md`, skillText(name, `Explains ${name} to a beginner.`)];
    }),
  );
}
