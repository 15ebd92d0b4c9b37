import { logistic } from "../../src/search/confidence.js";

export type Model = Record<string, number> & { bias: number };

export interface Example {
  signals: Record<string, number>;
  isRight: boolean;
  weight: number;
}

const ROUNDS = 100;

/** Newton's method on one coefficient at a time, over centred signals. */
export function fitLogistic(examples: Example[]): Model {
  const names = Object.keys(examples[0]?.signals ?? {});
  const model: Model = { bias: 0, ...Object.fromEntries(names.map((name) => [name, 0])) };
  const means = names.map(
    (name) => examples.reduce((sum, { signals }) => sum + (signals[name] ?? 0), 0) / examples.length,
  );
  for (let round = 0; round < ROUNDS; round++) {
    model.bias += step(model, examples, () => 1);
    for (const [at, name] of names.entries()) {
      const mean = means[at] ?? 0;
      const change = step(model, examples, ({ signals }) => (signals[name] ?? 0) - mean);
      model[name] = (model[name] ?? 0) + change;
      model.bias -= change * mean;
    }
  }
  return model;
}

function step(model: Model, examples: Example[], valueIn: (example: Example) => number): number {
  let slope = 0;
  let curvature = 1;
  for (const example of examples) {
    const predicted = logistic(model, example.signals);
    const value = valueIn(example);
    slope += example.weight * (Number(example.isRight) - predicted) * value;
    curvature += example.weight * predicted * (1 - predicted) * value * value;
  }
  return slope / curvature;
}
