import { start } from "#realm-runtime";
import { onBoot } from "./host.ts";

const { stringify } = JSON;

onBoot((callHost) =>
  start({
    get timeZone() {
      return callHost("timeZone");
    },
    utcOffset: (time) => Number(callHost("utcOffset", String(time))),
    url: (input, base, part, value) => callHost("url", stringify([input, base, part, value])) || undefined,
  }),
);
