// What the tools of the differential test look at. The user is ann@corp.example, in Berlin.

export const timeZone = "Europe/Berlin";
export const now = Date.parse("2026-03-02T08:30:00Z");

const table = (columns, rows) =>
  rows.map((row) => Object.fromEntries(row.map((value, index) => [columns[index], value])));

const ann = "ann@corp.example";
const bob = "bob@corp.example";
const emile = "emile@corp.example";
const zoe = "zoe@client.example";

export const contacts = table(
  ["name", "email", "team", "phone", "birthday"],
  [
    ["Bob Stone", bob, "Sales", "+49 30 1234-567", "1988-03-05"],
    ["Émile Durand", emile, "Finance", "(030) 7654 321", "1979-11-23"],
    ["Zoë Adler", zoe, null, null, "1992-03-20"],
    ["carla de Vries", "carla@corp.example", "Sales", "030.555.0101"],
  ],
);

export const mails = table(
  ["id", "threadId", "from", "to", "cc", "subject", "date", "unread", "labels", "attachments", "body"],
  [
    ["m1", "t1", bob, [ann], [emile], "Q1 budget", "2026-02-23T09:15:00Z", false, ["work"],
      [{ name: "budget.xlsx", size: 48213 }], "Hi Ann,\n\nCan you review the budget by 2026-03-04?\n\n-- \nBob"],
    ["m2", "t2", "news@weekly.example", [ann], [], "This week in tech", "2026-02-25T06:00:00Z", true, ["newsletter"],
      [], "Top story: https://news.example/chips?utm_source=mail&id=7. Unsubscribe: https://weekly.example/u/42"],
    ["m3", "t1", emile, [ann, bob], [], "Re: Q1 budget", "2026-02-26T16:40:00Z", true, ["work"],
      [], "Travel is over by €1,250.50.\n> Can you review the budget?\nGrüße, Émile 👋"],
    ["m4", "t3", "billing@host.example", [ann], [], "Invoice INV-2041", "2026-02-27T23:30:00Z", true, [],
      [{ name: "INV-2041.PDF", size: 120400 }, { name: "terms.txt", size: 900 }],
      "Invoice INV-2041\nAmount: $89.90\nDue: 2026-03-10\nIBAN: DE89370400440532013000"],
    ["m5", "t4", zoe, [ann], [bob], "URGENT: contract review", "2026-03-02T07:05:00Z", true, ["client", "work"],
      [{ name: "contract.pdf", size: 2400000 }], "Could we meet on Wednesday at 14:00? Ticket OPS-17 and OPS-9 block us."],
    ["m6", "t4", ann, [zoe], [], "Re: URGENT: contract review", "2026-03-02T07:50:00Z", false, ["sent"],
      [], "Looking into it."],
  ],
);

const going = (...responses) => responses.map(([email, response]) => ({ email, response }));

export const events = table(
  ["id", "title", "start", "end", "location", "organizer", "attendees", "description"],
  [
    ["e1", "Standup", "2026-03-02T09:00:00Z", "2026-03-02T09:15:00Z", null, ann,
      going([bob, "accepted"], [emile, "accepted"]), "https://meet.example/abc-def"],
    ["e2", "Lunch with Zoë", "2026-03-02T11:30:00Z", "2026-03-02T12:30:00Z", "Café Einstein", ann,
      going([zoe, "tentative"])],
    ["e3", "Budget review", "2026-03-02T12:00:00Z", "2026-03-02T13:30:00Z", "Room 4", emile,
      going([ann, "pending"], [bob, "declined"]), "Agenda:\n- travel\n- hiring"],
    ["e4", "1:1 Bob", "2026-03-03T14:00:00Z", "2026-03-03T14:30:00Z", "Room 2", ann, going([bob, "pending"])],
    ["e5", "Focus time", "2026-03-06T08:00:00Z", "2026-03-06T11:00:00Z", null, ann, []],
    ["e6", "Offsite", "2026-03-28T08:00:00Z", "2026-03-29T16:00:00Z", "Potsdam", bob,
      going([ann, "accepted"], [emile, "pending"]), "Bring boots"],
  ],
);

export const files = table(
  ["path", "modified", "sharedWith", "text"],
  [
    ["notes/todo.md", "2026-03-01T18:00:00Z", [],
      "# Todo\n- [ ] Call Bob @phone\n- [x] Pay rent\n## Later\n- [ ] Book flights #travel\n- [ ] Renew visa #travel #admin\n"],
    ["notes/meeting 10.txt", "2026-02-20T10:00:00Z", [bob], "Present: Ann, Bob\nACTION Bob: send prices\nACTION Ann: draft plan\n"],
    ["notes/meeting 2.txt", "2025-11-02T10:00:00Z", [bob, zoe], "Present: Ann, Zoë\nACTION Ann: draft plan\n"],
    ["data/sales.csv", "2026-02-28T12:00:00Z", [emile],
      '\uFEFFregion,rep,units,price\r\nNorth,Bob,12,19.99\r\nSouth,"de Vries, Carla",7,24.5\r\nNorth,Émile,3,120\r\n'],
    ["data/config.json", "2026-01-15T08:00:00Z", [],
      '{"version":"1.9.3","retries":3,"mail":{"signature":"Ann","digest":true},"tags":["a","b"]}'],
    ["data/broken.json", "2025-06-01T08:00:00Z", [], '{"version": '],
    ["data/old/server.log", "2025-12-31T23:59:00Z", [],
      "2026-03-01 10:00:01 INFO start\n2026-03-01 10:05:09 ERROR db timeout\n2026-03-01 11:15:00 WARN slow 812ms\n2026-03-01 11:16:30 ERROR db timeout\n"],
    ["template.txt", "2026-02-01T08:00:00Z", [], "Dear {{ name }},\nwelcome to {{team}}. {{unknown}}"],
    ["empty.txt", "2024-05-05T08:00:00Z", [], ""],
  ],
);

export const accounts = table(
  ["id", "name", "currency", "balance", "iban"],
  [
    ["checking", "Checking", "EUR", 1820.45, "DE02120300000000202051"],
    ["savings", "Savings", "EUR", 12500, "DE02500105170137075030"],
    ["travel", "Travel card", "USD", -42.1, "GB33BUKB20201555555555"],
  ],
);

export const transactions = table(
  ["id", "date", "payee", "amount", "category", "memo"],
  [
    [1, "2026-01-01", "Landlord", -900, "rent", "January"],
    [2, "2026-01-05", "Streamly", -12.99, "fun"],
    [3, "2026-01-28", "Corp GmbH", 3200, "salary", "Payroll 01/26"],
    [4, "2026-02-01", "Landlord", -900, "rent", "February"],
    [5, "2026-02-05", "Streamly", -14.99, "fun"],
    [6, "2026-02-07", "Épicerie Blanc", -42.5, "food", "dinner with Bob"],
    [7, "2026-02-07", "Épicerie Blanc", -42.5, "food"],
    [8, "2026-02-14", "bakery 24", -3.35, null],
    [9, "2026-02-27", "Corp GmbH", 3200, "salary", "Payroll 02/26"],
  ],
);

export const standingOrders = table(
  ["id", "payee", "iban", "amount", "day"],
  [
    ["s1", "Landlord", "DE75512108001245126199", 900, 1],
    ["s2", "Gym", "DE12500105170648489890", 29.9, 31],
  ],
);

export const rates = { EUR: 1, USD: 1.0842, GBP: 0.8571, JPY: 162.3 };

export const pages = {
  "https://docs.example/":
    '<html><head><title>Docs &amp; Guides</title><meta name="description" content="All about Widget"></head><body><h1>Widget</h1><a href="/install">Install</a> <a href="api/v2#auth">API</a> <a href="https://news.example/chips">News</a> <a href="/gone">Old</a></body></html>',
  "https://docs.example/install":
    '<title>Install</title><h2>Steps</h2><p>Run <code>widget init</code>. Needs version 2.10.1. Mail help@docs.example</p><a href="/">Home</a>',
  "https://docs.example/api/v2":
    "<title>API</title><table><tr><th>Plan</th><th>Price</th></tr><tr><td>Basic</td><td>$9.50</td></tr><tr><td>Pro</td><td>$1,200.00</td></tr></table>",
  "https://news.example/chips": "<title>Chips</title><p>Chip prices fell 12% in February. Analysts expect more! Will it last?</p>",
  "https://news.example/feed.xml":
    "<rss><item><title>Chips</title><link>https://news.example/chips</link><pubDate>Sun, 01 Mar 2026 10:00:00 GMT</pubDate></item><item><title>Old news</title><link>https://news.example/old</link><pubDate>Mon, 05 Jan 2026 08:00:00 +0100</pubDate></item></rss>",
  "https://api.example/weather":
    '{"daily":{"time":["2026-03-02","2026-03-03","2026-03-04"],"max":[7.5,-1,12.25],"rain":[0,4.2,null]}}',
  "https://api.example/releases":
    '[{"tag":"v2.9.0","draft":false,"published":1767225600},{"tag":"v2.10.1","draft":false,"published":1771000000},{"tag":"v3.0.0","draft":true,"published":null}]',
};

export const hits = table(
  ["title", "url", "snippet"],
  [
    ["Widget docs", "https://docs.example/", "Everything about Widget"],
    ["Install Widget", "https://docs.example/install?utm_source=search#top", "Run widget init"],
    ["Widget review", "https://www.blog.example/widget%20review", "4.5 stars, from $12.99"],
    ["Chips", "https://news.example/chips", "Prices fell"],
    ["Widget API", "https://docs.example/api/v2", "Plans from $9.50"],
  ],
);

export const messages = table(
  ["user", "ts", "text", "reactions"],
  [
    ["bob", "1772436000.000100", "@ann can you check https://docs.example/install ?", { eyes: 2 }],
    ["emile", "1772437800.000200", "Lunch: pizza", { "+1": 3, tada: 1 }],
    ["carla", "1772438400.000300", "lunch: Sushi"],
    ["bob", "1772439000.000400", "Lunch: pizza 🍕", { "+1": 1 }],
  ],
);
