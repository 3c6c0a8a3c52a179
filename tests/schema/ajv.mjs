// Reads [schema, values] pairs as JSON, and writes whether Ajv takes each value to fit.

import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";

const ajv = new Ajv({ strict: false, validateSchema: false });
const verdicts = JSON.parse(readFileSync(0, "utf8")).map(([schema, values]) => {
  const fits = ajv.compile(schema);
  return values.map((value) => fits(value));
});
process.stdout.write(JSON.stringify(verdicts));
