import "#guest-runtime";
import { onBoot } from "./host.ts";

declare const guest: { start(program: unknown): string; resume(message: string): string };

const evaluate = eval; // QuickJS's own, and by this name it sees only globals.

onBoot(() => ({
  start: (program) => guest.start(evaluate(program)),
  resume: (message) => guest.resume(message),
}));
