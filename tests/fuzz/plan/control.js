var total = 0;
outer: for (let [i, row] of run("read", {}).rows.entries()) {
  for (var key in row) {
    switch (run("read", { key }).kind) {
      case 1: continue outer;
      case "x": let y = i++; break;
      default: total += row[key]++;
    }
  }
  try { if (row.x) throw new Error("x"); run("send", row); } catch ({ message }) { return message; } finally { total ||= 1; }
  do { row.list.push(i); } while (row.more?.(i) && run("read", {}));
  if (!row.y) continue;
  delete row.y;
}
for (n = 0; n < 3; n++) if (n) total--; else [total] = [n];
while (total > 0) total = run("read", { total }).next;
