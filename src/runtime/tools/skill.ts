import { dirname } from "node:path";
import { CapfindError } from "../../errors.js";
import { clip } from "../../text.js";
import type { ToolSpec } from "../host.js";
import type { Skill } from "../skills/skill.js";
import { argumentsOf, textIn } from "./arguments.js";

export const SKILL: ToolSpec = {
  name: "Skill",
  description:
    "Run a skill found with search_skills, and get its answer. It sees none of this conversation, and may use " +
    "only the tools that it lists.",
  inputSchema: {
    type: "object",
    properties: {
      skill_name: { type: "string", description: "The exact name from search_skills." },
      prompt: { type: "string", description: "The request, with everything that the skill needs to know." },
    },
    required: ["skill_name"],
    additionalProperties: false,
  },
};

export function readSkillRequest(input: unknown): { skill_name: string; prompt: string } {
  const fields = argumentsOf(input, "skill_name");
  const name = textIn(fields, "skill_name", "skillName", "name");
  if (!name) throw new CapfindError("INVALID_INPUT", "No skill was named.", "Give its name as skill_name.");
  return { skill_name: name, prompt: textIn(fields, "prompt", "query") ?? `Run the skill ${name}.` };
}

export function unknownSkill(name: string): never {
  const hint = "Find the exact name with search_skills.";
  throw new CapfindError("NOT_FOUND", `There is no skill named "${clip(name, 200)}".`, hint);
}

export function requireInvocable({ name, kind, modelInvocable }: Skill): void {
  if (modelInvocable) return;
  const why = kind === "persona" ? "is a persona" : "has disable-model-invocation set";
  throw new CapfindError("NOT_INVOCABLE", `${name} ${why}, so Skill cannot run it.`, "Carry on without it.");
}

/** The system prompt of the skill's own model loop. */
export function roleOf({ name, description, path, body, policy }: Skill): string {
  const grants = policy.allowed.map(({ text }) => text).join(", ");
  const paragraphs = [
    `You are running the skill ${name}. ${description}`.trim(),
    path && `Its files are in ${dirname(path)}.`,
    grants ? `Tool calls outside these grants are refused: ${grants}.` : "You have no tools; answer in text.",
    body.trim(),
  ];
  return paragraphs.filter(Boolean).join("\n\n");
}
