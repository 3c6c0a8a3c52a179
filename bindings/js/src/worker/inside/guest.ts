import { resume, start } from "#guest-runtime";
import { onBoot } from "./host.ts";

const evaluate = eval; // QuickJS's own, and by this name it sees only globals.

onBoot(() => ({ start: (program) => start(evaluate(program)), resume }));
