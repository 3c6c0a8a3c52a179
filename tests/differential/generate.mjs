// Random plans that always end. Calls, updates and exits are mixed into every kind of position.

import { random } from "./random.mjs";

/** The same seed always gives the same plan. */
export function generate(seed) {
  const { below, pick, oneOf } = random(seed);
  let names = 0;
  const fresh = () => `v${names++}`;

  // A scope is what the code at one place may use: `depth` left, readable `numbers`, `helpers`, `exits`.
  const deeper = (scope, more) => ({ ...scope, depth: scope.depth - 1, ...more });
  const withNumber = (scope, name, more) => deeper(scope, { numbers: [...scope.numbers, name], ...more });
  const target = () => pick(["a", "b", "record.n", "record.inner.n", "list[0]"]);

  function callback(scope, body) {
    const item = fresh();
    return `${item} => ${body(withNumber(scope, item))}`;
  }

  function number(scope) {
    if (scope.depth <= 0) {
      return pick([`${below(6)}`, ...scope.numbers, target(), "list.length", "seen.size", 'run("next", {})']);
    }
    const inner = deeper(scope);
    return oneOf(
      () => number({ ...scope, depth: 0 }),
      () => `run("echo", { value: ${number(inner)} })`,
      () => `(${number(inner)} ${pick(["+", "-", "*", "&&", "||", "??"])} ${number(inner)})`,
      () => `(${condition(inner)} ? ${number(inner)} : ${number(inner)})`,
      () => pick([`${target()}++`, `--${target()}`]),
      () => `(${target()} ${pick(["=", "+=", "||=", "&&="])} ${number(inner)})`,
      () => `(${list(inner)}.find(${callback(inner, condition)}) ?? -1)`,
      () => `${list(inner)}.reduce((sum, n) => sum + n + ${number(inner)}, 0)`,
      () => `(totals.get(${number(inner)} % 3) ?? 0)`,
      () => `${text(inner)}.length`,
      scope.helpers.length > 0 && (() => `${pick(scope.helpers)}(${number(inner)})`),
    );
  }

  function condition(scope) {
    const inner = deeper(scope);
    const deep = scope.depth > 0;
    return oneOf(
      () => `${number(inner)} ${pick(["<", ">=", "!==", "==="])} ${number(inner)}`,
      () => `${number(inner)} % 2`,
      () => `seen.has(${number(inner)})`,
      deep && (() => `!(${condition(inner)} ${pick(["&&", "||"])} ${condition(inner)})`),
      deep && (() => `${list(inner)}.${pick(["some", "every"])}(${callback(inner, condition)})`),
    );
  }

  function text(scope) {
    const inner = deeper(scope);
    return oneOf(
      () => pick(["words", '"é👋"']),
      () => `\`\${${number(inner)}}-\${${number(inner)}}\``,
      () => `${list(inner)}.join("")`,
      () => `extract(String(${number(inner)}), "What is it about?")`,
    );
  }

  /** Always a new list of at most four numbers, so that loops over it are short. */
  function list(scope) {
    if (scope.depth <= 0) return pick(["list.slice(0, 3)", "[...seen].slice(-2)", "[1, 2, 3]", "[]"]);
    const inner = deeper(scope);
    return oneOf(
      () => `[${number(inner)}, ...list.slice(-2), ${number(inner)}]`,
      () => `run("echo", { value: ${list(inner)} })`,
      () => `${list(inner)}.map(${callback(inner, number)})`,
      () => `${list(inner)}.filter(${callback(inner, condition)})`,
      () => `${list(inner)}.flatMap(${callback(inner, (s) => `[${number(s)}, 1]`)}).slice(0, 3)`,
    );
  }

  function simple(scope) {
    const small = { ...scope, depth: 1 + below(2) };
    return oneOf(
      () => `${target()} ${pick(["=", "+=", "-="])} ${number(small)};`,
      () => `words = ${text(small)} + words.slice(0, 4);`,
      () => `list.${pick(["push", "unshift"])}(${number(small)});`,
      () => pick(["list.reverse();", "list.sort((x, y) => x - y);", "list.splice(1, 1);", "delete record.k1;"]),
      () => `list = [0, ...${list(small)}];`,
      () => `record["k" + ${number(small)} % 3] = ${number(small)};`,
      () => `seen.add(${number(small)});`,
      () => `totals.set(${number(small)} % 3, ${number(small)});`,
      () => `[a, b = ${number(small)}] = [b, ...${list(small)}];`,
      () => `day.setDate(day.getDate() + ${number(small)} % 9);`,
      () => `run("postMessage", { channel: "log", text: ${text(small)}, record });`,
      () => `if (${condition(small)}) ${pick(scope.exits)}`,
    );
  }

  function block(scope, length = 1 + below(3)) {
    const lines = [];
    for (let index = 0; index < length; index++) {
      if (below(6) === 0) {
        const name = fresh();
        lines.push(`const ${name} = ${number({ ...scope, depth: 1 })};`);
        scope = { ...scope, numbers: [...scope.numbers, name] };
      }
      lines.push(statement(scope));
    }
    return lines.join("\n");
  }

  const braces = (body) => `{\n${body.replace(/^/gm, "  ")}\n}`;
  const failures = ['run("fail", {});', "record.missing.n++;", 'throw new RangeError("thrown");'];

  function statement(scope) {
    if (scope.depth <= 0 || below(3) === 0) return simple(scope);
    const small = { ...scope, depth: 1 };
    const name = fresh();
    const body = (more) => braces(block(deeper(scope, more)));
    const loop = () => braces(block(withNumber(scope, name, { exits: [...scope.exits, "break;", "continue;"] })));
    const risky = () =>
      braces(`${block(deeper(scope, { exits: failures }))}\n${pick([...failures, ...scope.exits, ""])}`);
    return oneOf(
      () => `if (${condition(small)}) ${body()} else ${body()}`,
      () => `for (const ${name} of ${list(small)}) ${loop()}`,
      () => `for (let ${name} = 0; ${name} < 2; ${name}++) ${loop()}`,
      () => `let ${name} = 0;\nwhile (${name}++ < 3 && ${condition(small)}) ${loop()}`,
      () => `let ${name} = 0;\ndo ${loop()} while (++${name} < 2);`,
      () => `${list(small)}.forEach(${name} => ${braces(block(withNumber(scope, name, { exits: ["return;"] })))});`,
      () => `switch (${number(small)} % 3) ${braces(`case 0: ${body()}\ncase 1: ${body()} break;\ndefault: ${body()}`)}`,
      () => `try ${risky()} catch (error) ${braces(`words += error.name;\n${block(deeper(scope))}`)}`,
      () => `try ${risky()} catch ${body()} finally ${body()}`,
    );
  }

  const answer = "return { a, b, words, list, record, seen: [...seen], totals: [...totals], day };";
  const lines = [
    `let a = ${below(5)}, b = run("next", {}), words = "", list = run("echo", { value: [2, 0, 1] });`,
    "const record = { n: 1, inner: { n: 2 } }, seen = new Set([1]), totals = new Map(), day = new Date();",
  ];
  const scope = { depth: 2, numbers: ["a", "b"], helpers: [], exits: [answer] };
  for (let count = below(3); count > 0; count--) {
    const inside = withNumber(scope, "x", { depth: below(2), exits: ["return x;"] });
    const body = braces(`${block(inside)}\nreturn ${number(inside)};`);
    const name = `helper${count}`;
    lines.push(pick([`function ${name}(x) ${body}`, `const ${name} = x => ${body};`]));
    scope.helpers.push(name);
  }
  return [...lines, block(scope, 2 + below(3)), answer].join("\n");
}
