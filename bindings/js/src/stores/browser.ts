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

function read(database: IDBDatabase, table: Table, name: string): Promise<string | undefined> {
  return resultOf(database.transaction(table).objectStore(table).get(name) as IDBRequest<string | undefined>);
}

function write(database: IDBDatabase, table: Table, name: string, text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(table, "readwrite", { durability: "strict" });
    transaction.objectStore(table).put(text, name);
    transaction.oncomplete = () => {
      resolve();
    };
    transaction.onabort = () => {
      reject(transaction.error ?? new Error("IndexedDB gave up the write"));
    };
  });
}

/** Resolves to the function that releases the lock. The browser releases it too, when the page goes. */
function lock(name: string): Promise<() => Promise<unknown>> {
  return new Promise((resolve, reject) => {
    const released = navigator.locks.request(`coatcheck:${name}`, { ifAvailable: true }, async (held) => {
      if (!held) throw new CoatcheckError(`the conversation "${name}" is open elsewhere, maybe in another tab`);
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
export function browserStore(name: string): Store {
  return {
    async open(): Promise<OpenStore> {
      if (!("isSecureContext" in globalThis) || !isSecureContext) {
        throw new CoatcheckError("browserStore needs a page on HTTPS or localhost");
      }
      const unlock = await lock(name);
      try {
        const database = await openDatabase();
        const kept = await read(database, "keys", name);
        const key = kept ?? newSecret();
        if (!kept) await write(database, "keys", name, key);
        return {
          key,
          state: await read(database, "states", name),
          save: (state) => write(database, "states", name, state),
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
