const byId = {}, seen = new Set(), parts = { list: [] }, note = x => parts.list.push(x);
let text = `#${await [1][0]}`, order;
async function* pages(n = 0) {
  while (n++ < 3) yield* (await run("read", { n })).rows;
  yield;
}
function* halves(list) { for (const x of list) yield x / 2; }
for await (const row of pages()) {
  byId[row.id] = row;
  if (row.ok) { text += row.id + "," + 1; seen.add({ ...row }); } else row.x && note(row);
}
for (const x of halves([1])) for (const y of seen) run("send", { x, y: seen.delete(y) });
if (text) order = (a, b) => a - b;
const found = text.matchAll(/\d/g);
return Array.from(found, ([digit]) => run("read", { digit })).sort(order);
