import { CoatcheckError } from "../errors.ts";
import { newSecret } from "../secret.ts";
import type { OpenStore, Store } from "../types.ts";

type Table = "states" | "keys";

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => {
      resolve(request.result);
    };
    request.onerror = () => {
      reject(request.error ?? new Error("IndexedDB failed"));
    };
  });
}

function openDatabase(): Promise<IDBDatabase> {
  const request = indexedDB.open("coatcheck", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("states");
    request.result.createObjectStore("keys");
  };
  return resultOf(request);
}

function read(database: IDBDatabase, table: Table, key: IDBValidKey): Promise<string | undefined> {
  return resultOf(database.transaction(table).objectStore(table).get(key) as IDBRequest<string | undefined>);
}

/** A journal is kept in pieces, under the keys [name, 0], [name, 1] and so on. */
function piecesOf(name: string): IDBKeyRange {
  return IDBKeyRange.bound([name, 0], [name, Infinity]);
}

function write(database: IDBDatabase, table: Table, change: (store: IDBObjectStore) => unknown): Promise<void> {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(table, "readwrite", { durability: "strict" });
    change(transaction.objectStore(table));
    transaction.oncomplete = () => {
      resolve();
    };
    transaction.onabort = () => {
      reject(transaction.error ?? new Error("IndexedDB gave up the write"));
    };
  });
}

const lockOf = (name: string): string => `coatcheck:${name}`;

function inUse(name: string): Error {
  return new CoatcheckError(`the conversation "${name}" is open elsewhere, maybe in another tab`);
}

/** Resolves to the function that releases the lock. The browser releases it too, when the page goes. */
function lock(name: string): Promise<() => Promise<unknown>> {
  return new Promise((resolve, reject) => {
    const released = navigator.locks.request(lockOf(name), { ifAvailable: true }, async (held) => {
      if (!held) throw inUse(name);
      await new Promise<void>((release) => {
        resolve(() => {
          release();
          return released;
        });
      });
    });
    released.catch(reject);
  });
}

/** Keeps a conversation in IndexedDB, for one tab at a time. It needs HTTPS or localhost. */
export function browserStore(name: string): Store & { clear(): Promise<void> } {
  return {
    /** Deletes the conversation, its journal and its key. Rejects while it is open. */
    async clear(): Promise<void> {
      await navigator.locks.request(lockOf(name), { ifAvailable: true }, async (held) => {
        if (!held) throw inUse(name);
        const database = await openDatabase();
        try {
          await write(database, "states", (states) => [states.delete(name), states.delete(piecesOf(name))]);
          await write(database, "keys", (keys) => keys.delete(name));
        } finally {
          database.close();
        }
      });
    },

    async open(): Promise<OpenStore> {
      if (!("isSecureContext" in globalThis) || !isSecureContext) {
        throw new CoatcheckError("browserStore needs a page on HTTPS or localhost");
      }
      const unlock = await lock(name);
      try {
        const database = await openDatabase();
        const kept = await read(database, "keys", name);
        const key = kept ?? newSecret();
        if (!kept) await write(database, "keys", (keys) => keys.put(key, name));
        const found = database.transaction("states").objectStore("states").getAll(piecesOf(name));
        const pieces = await resultOf(found as IDBRequest<string[]>);
        let count = pieces.length;
        return {
          key,
          state: await read(database, "states", name),
          save: (state) => write(database, "states", (states) => states.put(state, name)),
          journal: pieces.splice(0).join(""),
          async saveJournal(text, how) {
            if (how !== "replace" && !text) return; // Every piece is durable already.
            const place = how === "replace" ? 0 : count;
            await write(database, "states", (states) => {
              if (how === "replace") states.delete(piecesOf(name));
              if (text) states.put(text, [name, place]);
            });
            count = text ? place + 1 : 0;
          },
          async close() {
            database.close();
            await unlock();
          },
        };
      } catch (error) {
        await unlock();
        throw error;
      }
    },
  };
}

/** Gets the text of the pins, if there is any, and where they are. Returns their new text, or "" for no change. */
export type PinsUpdate = (text: string | undefined, place: string) => string;

export async function updatePins(name: string | undefined, update: PinsUpdate): Promise<void> {
  const key = [name ?? "", "pins"];
  await navigator.locks.request("coatcheck pins", async () => {
    const database = await openDatabase();
    try {
      const text = update(await read(database, "states", key), "IndexedDB");
      if (text) await write(database, "states", (states) => states.put(text, key));
    } finally {
      database.close();
    }
  });
}
