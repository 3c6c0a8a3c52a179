const a = run("read", {}); let n = 1; function mark(x) { x.n = n++; } const again = () => run("read", a);
mark(a); n = again(); return a.rows.map(again);
