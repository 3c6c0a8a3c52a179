import type { Port, PortListener } from "../messages.ts";
export declare function readAsset(url: URL): Promise<ArrayBuffer>;
export declare function startThread(listener: PortListener): Port;
