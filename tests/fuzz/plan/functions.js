function counter() { let n = 0; return () => ++n; }
const next = counter();
const retry = (work, times = 2, ...rest) => { try { return work(); } catch { return times ? retry(work, times - 1) : rest; } };
function* pairs(list) { for (const x of list) yield [x, { x, get y() { return this.x; } }.y]; }
async function main(names) {
  const all = await Promise.allSettled(names.map(async function read(name) { return retry(() => run("read", { name, n: next() })); }));
  for await (const item of all) names.filter(x => extract(x, "ok?")).sort((a, b) => a - b);
  return Array.from(pairs(names), ([x]) => run("send", { x })).reduce((a, b) => a.concat(b), []);
}
return main(["a", "b"]).then(x => x).catch(error => String.raw`${error}`);
