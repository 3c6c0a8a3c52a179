const bob = run("read", { name: put("Bob") });
const { text, tags: [first, ...others] = [], ...rest } = await run(`read`, { name: "notes.txt" });
const wanted = extract(text, "which file?", { type: "string" });
run("send", { ...rest, [first]: others, to: bob?.email ?? "none", body: `${wanted}: ${text.trim()}` });
return [inputs.note, answers.at(-1), typeof fetch, 1n, /x/g.test(text), -0];
