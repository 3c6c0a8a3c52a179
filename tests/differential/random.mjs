/** Choices that are always the same for one seed. `oneOf` calls one of its makers, and skips any that is false. */
export function random(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  function below(limit) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  }
  const pick = (choices) => choices[below(choices.length)];
  return { below, pick, oneOf: (...makers) => pick(makers.filter(Boolean))() };
}
