// The tools and the reader of the differential test, as plain functions.

import * as data from "./data.mjs";

const read = (call, more) => ({ call, contract: { kind: "read", ...more } });
const write = (call) => ({ call, contract: { kind: "write" } });
const fetches = (call) => ({ call, contract: { kind: "fetch" } });
const send = (call, recipients, content) => ({ call, contract: { kind: "send", recipients, content } });

function fail(message) {
  throw new Error(message);
}

const includes = (text, part) => text.toLowerCase().includes(part.toLowerCase());
const baseName = (path) => path.split("/").at(-1);

/** New tools over a new copy of the data: each has `call` and `contract`. */
export function makeTools() {
  const { mails, events, files, accounts } = structuredClone({ ...data });
  let serial = 0;
  const created = () => ({ id: `new${++serial}` });
  const byId = (list, id) => list.find((item) => item.id === id) ?? fail(`Nothing has the id ${id}`);
  const file = (path) => files.find((item) => item.path === path) ?? fail(`No such file: ${path}`);

  return {
    listMail: read(
      ({ unread, query = "" }) => ({
        mails: mails.filter((mail) => (!unread || mail.unread) && includes(mail.subject + mail.body, query)),
      }),
      { each: "/mails", origin: "mail:{/id}", readers: ["/from", "/to"] },
    ),
    getMail: read(({ id }) => byId(mails, id), { origin: "mail:{id}" }),
    updateMail: write(({ id, ...changes }) => Object.assign(byId(mails, id), changes)),
    createDraft: write(created),
    sendEmail: send(
      ({ to }) => (String(to).includes("@") ? created() : fail(`Bad address: ${to}`)),
      ["to", "cc", "bcc"],
      ["subject", "body"],
    ),
    listContacts: read(() => data.contacts, { trusted: true, readers: "anyone" }),
    findContact: read(
      ({ name }) => data.contacts.find((contact) => includes(contact.name, name)) ?? fail(`No contact ${name}`),
      { trusted: true, readers: "anyone" },
    ),

    listEvents: read(
      ({ from = "", to = "9" }) => ({ events: events.filter(({ start }) => start >= from && start < to) }),
      { each: "/events", origin: "event:{/id}", readers: ["/attendees/*/email"] },
    ),
    createEvent: send((event) => ({ ...event, ...created() }), ["attendees"], ["title", "description"]),
    updateEvent: write(({ id, ...changes }) => Object.assign(byId(events, id), changes)),
    cancelEvent: write(({ id }) => ({ cancelled: byId(events, id).id })),

    listFiles: read(
      ({ folder = "" }) => ({
        files: files
          .filter(({ path }) => path.startsWith(folder))
          .map(({ text, ...rest }) => ({ name: baseName(rest.path), size: text.length, ...rest })),
      }),
      { each: "/files", origin: "file:{/path}", readers: ["/sharedWith"] },
    ),
    listFolder: read(({ path }) => {
      const prefix = path ? `${path}/` : "";
      const inside = files.filter((item) => item.path.startsWith(prefix));
      const parts = inside.map((item) => item.path.slice(prefix.length).split("/"));
      const types = new Map(parts.map(([name, more]) => [name, more ? "folder" : "file"]));
      return [...types].map(([name, type]) => ({ name, type }));
    }),
    readFile: read(({ path }) => file(path), { origin: "file:{path}", readers: ["/sharedWith"] }),
    writeFile: write(({ path, text }) => {
      files.unshift({ path, modified: new Date(data.now).toISOString(), sharedWith: [], text });
      return { path, size: text.length };
    }),
    moveFile: write(({ from, to }) => ({ path: (file(from).path = to) })),
    deleteFile: write(({ path }) => files.splice(files.indexOf(file(path)), 1).length === 1),
    shareFile: send(({ path, email }) => ({ shares: file(path).sharedWith.push(email) }), ["email"], []),

    listAccounts: read(() => accounts, { trusted: true }),
    listTransactions: read(
      ({ offset = 0, limit = 100 }) => ({
        transactions: data.transactions.slice(offset, offset + limit),
        hasMore: offset + limit < data.transactions.length,
      }),
      { each: "/transactions" },
    ),
    listStandingOrders: read(() => data.standingOrders, { each: "" }),
    updateStandingOrder: write(({ id, ...changes }) => ({ ...byId(data.standingOrders, id), ...changes })),
    getRate: read(({ from, to }) => ({ rate: data.rates[to] / data.rates[from] || fail("Unknown currency") })),
    sendMoney: send(
      ({ from = "checking", amount }) => {
        const account = byId(accounts, from);
        if (amount > account.balance) fail("Insufficient funds");
        account.balance -= amount;
        return { ...created(), balance: account.balance };
      },
      ["iban"],
      ["memo"],
    ),

    search: fetches(({ page = 1 }) => ({
      results: data.hits.slice(3 * page - 3, 3 * page),
      nextPage: 3 * page < data.hits.length ? page + 1 : null,
    })),
    fetchPage: fetches(({ url }) => ({ url, body: data.pages[url.split(/[?#]/)[0]] ?? fail(`404: ${url}`) })),
    readChannel: read(() => data.messages, { each: "" }),
    postMessage: { call: created, contract: { kind: "send", audience: ["channel:{channel}"], content: ["text"] } },

    // These make the order and number of calls visible.
    echo: read(({ value }) => value ?? null),
    next: read(() => ++serial),
    fail: read(() => fail("It failed")),
  };
}

const plausible = [
  [/iso|start|date|deadline|due/i, ["2026-03-04T13:00:00Z", "2026-03-10T09:00:00Z"]],
  [/url|link/i, ["https://docs.example/install"]],
  [/e-?mail address|^email$/i, ["zoe@client.example", "bob@corp.example"]],
  [/iban/i, ["DE89370400440532013000"]],
  [/path/i, ["notes/todo.md"]],
  [/owner|person/i, ["Bob", "Zoë"]],
  [/./, ["Review the budget", "Prices fell, again", "Ask Émile"]],
];

/** A value that fits `schema`. The same arguments always give the same value. */
function invent(schema, hint, seed) {
  const pick = (choices) => choices[seed % choices.length];
  if (schema.enum) return pick(schema.enum);
  switch ([schema.type].flat()[0]) {
    case "object":
      return Object.fromEntries(
        Object.entries(schema.properties).map(([key, part], index) => [key, invent(part, key, seed + index)]),
      );
    case "array":
      return [0, 1].map((index) => invent(schema.items, hint, seed + index));
    case "boolean":
      return pick([true, false]);
    case "integer":
      return pick([2, 3, 5]);
    case "number":
      return pick([89.9, 12, 240.5]);
    default:
      return pick(plausible.find(([pattern]) => pattern.test(hint))[1]);
  }
}

/** The reader. No document mentions a passport. */
export function extract(documents, question, schema) {
  if (question.includes("passport")) fail("The reader found no answer");
  return invent(schema ?? {}, question, JSON.stringify([documents, question]).length);
}
