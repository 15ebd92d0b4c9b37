/** For each cycle that a depth-first walk meets, the step that closes it. */
export function closingSteps<T>(vertices: Iterable<T>, next: (vertex: T) => Iterable<T>): [from: T, to: T][] {
  const steps: [T, T][] = [];
  const isOpen = new Map<T, boolean>();
  const stack: { vertex: T; rest: Iterator<T> }[] = [];
  const enter = (vertex: T) => {
    isOpen.set(vertex, true);
    stack.push({ vertex, rest: next(vertex)[Symbol.iterator]() });
  };
  for (const root of vertices) {
    if (!isOpen.has(root)) enter(root);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const step = top.rest.next();
      if (step.done) {
        isOpen.set(top.vertex, false);
        stack.pop();
      } else if (isOpen.get(step.value)) steps.push([top.vertex, step.value]);
      else if (!isOpen.has(step.value)) enter(step.value);
    }
  }
  return steps;
}
