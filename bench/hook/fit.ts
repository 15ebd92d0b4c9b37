// Fits the constants of src/search/confidence.ts. Each library is then scored with a model that was fitted without
// it: neither its skills nor its prompts.

import { readPrompt } from "../../src/hook/prompt.js";
import { candidatesFor, worthHinting } from "../../src/hook/route.js";
import { chanceSignals } from "../../src/search/chance.js";
import { confidenceSignals, MIN_CONFIDENCE } from "../../src/search/confidence.js";
import { logistic } from "../../src/search/logistic.js";
import { fitLogistic, type Model } from "../search/logistic-regression.js";
import { corpusFolder } from "../support/corpus.js";
import {
  evalLibraries,
  positivesOf,
  type TestedLibrary,
  type TriggerPrompt,
  triggerLibraries,
  withLibrary,
} from "./libraries.js";
import { printTallies, Tally } from "./tally.js";

interface Trial {
  library: string;
  /** The library that the prompt was written for. */
  author: string;
  prompt: TriggerPrompt;
  isRequest: boolean;
  hits: { label: string; score: number; signals: Record<string, number> }[];
}

const corpus = corpusFolder(process.argv[2], "tsx bench/hook/fit.ts CORPUS_DIR");
const triggers = await trialsOf(triggerLibraries(corpus));
const evals = await trialsOf(evalLibraries(corpus));

printTallies("Triggers, each library left out of the fit", heldOut(triggers));
printTallies("skill-evals, each source left out of the fit", heldOut(evals));
const model = fitted(() => true);
const constants = Object.entries(model).map(([name, value]) => `${name}: ${value.toFixed(2)}`);
console.log(`\nFitted on everything: ${constants.join(", ")}`);

async function trialsOf(libraries: TestedLibrary[]): Promise<Trial[]> {
  const trials: Trial[] = [];
  for (const library of libraries) {
    await withLibrary(library, (catalog, labels) =>
      catalog.read((view) => {
        for (const author of libraries) {
          for (const prompt of author === library ? author.prompts : positivesOf(author)) {
            const trial: Trial = {
              library: library.name,
              author: author.name,
              prompt,
              isRequest: false,
              hits: [],
            };
            trials.push(trial);
            const reading = readPrompt(prompt.query, "smart");
            if ("ignored" in reading) continue;
            const query = view.text.read(reading.task);
            trial.isRequest = reading.isRequest;
            trial.hits = candidatesFor(catalog.context, view, reading).map(
              ({ record, doc = 0, score, evidence }) => ({
                label: labels.get(record.sourcePath) ?? record.id,
                score,
                signals: confidenceSignals(
                  query,
                  chanceSignals(query, { doc, score, phrases: evidence?.phrases ?? [] }),
                ),
              }),
            );
          }
        }
      }),
    );
  }
  return trials;
}

function heldOut(trials: Trial[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const name of new Set(trials.map(({ library }) => library))) {
    const model = fitted(({ library, author }) => library !== name && author !== name);
    const tally = new Tally();
    for (const trial of trials.filter(({ library }) => library === name)) {
      const hinted = hintsOf(trial, model);
      if (isForeign(trial)) tally.foreign(hinted);
      else tally.own(trial.prompt, hinted);
    }
    tallies.set(name, tally);
  }
  return tallies;
}

function fitted(isUsed: (trial: Trial) => boolean): Model {
  const used = [...triggers, ...evals].filter(isUsed);
  // Own and foreign prompts weigh the same in all, so that 0.5 means as likely to fit as not.
  const foreignWeight = used.filter(isAnswered).length / used.filter(isForeign).length;
  return fitLogistic(
    used.flatMap((trial) => {
      const signals = trial.hits[0]?.signals;
      if (signals && isForeign(trial)) return { signals, isRight: false, weight: foreignWeight };
      return signals && isAnswered(trial) ? { signals, isRight: true, weight: 1 } : [];
    }),
  );
}

function hintsOf({ hits, isRequest }: Trial, model: Model): string[] {
  const judged = hits.map((hit) => ({ ...hit, confidence: logistic(model, hit.signals) }));
  return worthHinting(judged, isRequest ? 0 : MIN_CONFIDENCE).map(({ label }) => label);
}

function isForeign({ library, author }: Trial): boolean {
  return library !== author;
}

function isAnswered(trial: Trial): boolean {
  return !isForeign(trial) && trial.hits.some(({ label }) => trial.prompt.relevant.includes(label));
}
