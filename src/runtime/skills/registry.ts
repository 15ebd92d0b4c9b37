import { type Database, openDatabase } from "../../disk/sqlite.js";
import { CapfindError } from "../../errors.js";
import { changeIndex } from "../../search/index-writer.js";
import { type SearchDocument, TextIndex } from "../../search/text-index.js";
import { compareText } from "../../text.js";
import type { RuntimeSkill } from "./skill.js";

export interface SkillMatch {
  skill: RuntimeSkill;
  confidence: number;
}

/** One session's own skills. The search index is built by the first search, so opening stays cheap. */
export class Registry {
  readonly #loaded: Map<string, RuntimeSkill>;
  readonly #added = new Map<string, RuntimeSkill>();
  #index?: { database: Database; text: TextIndex; skills: RuntimeSkill[] };

  constructor(loaded: Map<string, RuntimeSkill>) {
    this.#loaded = loaded;
  }

  get(name: string): RuntimeSkill | undefined {
    return this.#added.get(name) ?? this.#loaded.get(name);
  }

  /** In order of name. */
  all(): RuntimeSkill[] {
    return [...new Map([...this.#loaded, ...this.#added]).values()].sort((a, b) =>
      compareText(a.name, b.name),
    );
  }

  invocable(): RuntimeSkill[] {
    return this.all().filter(({ modelInvocable }) => modelInvocable);
  }

  add(skill: RuntimeSkill): void {
    if (this.#loaded.get(skill.name)?.origin === "built-in") {
      throw new CapfindError("RESERVED_NAME", `${skill.name} is a built-in skill.`, "Choose another name.");
    }
    this.#added.set(skill.name, skill);
    this.dropIndex();
  }

  remove(name: string): boolean {
    this.dropIndex();
    return this.#added.delete(name);
  }

  search(query: string, limit: number): SkillMatch[] {
    this.#index ??= buildIndex(this.invocable());
    const hits: SkillMatch[] = [];
    for (const { doc, confidence } of this.#index.text.rank(query)) {
      const skill = this.#index.skills[doc - 1];
      if (skill && hits.push({ skill, confidence }) === limit) break;
    }
    return hits;
  }

  dropIndex(): void {
    this.#index?.database.close();
    this.#index = undefined;
  }
}

/** Documents are numbered in order of name, which is how ties are broken. */
function buildIndex(skills: RuntimeSkill[]) {
  const database = openDatabase(":memory:");
  TextIndex.create(database);
  const text = new TextIndex(database);
  database.exec("BEGIN");
  changeIndex(database, ({ add }) => {
    for (const [index, skill] of skills.entries()) add(index + 1, documentOf(skill));
  });
  database.exec("COMMIT");
  return { database, text, skills };
}

function documentOf({ name, description, tags, body }: RuntimeSkill): SearchDocument {
  return { kind: "skill", name, description, tags, aliases: [], category: "", body };
}
