import { defineConfig } from "tsup";

// Declarations take most of the build's time, so `build:js` leaves them out.
const declarations = process.env.npm_lifecycle_event !== "build:js";

export default defineConfig({
  entry: ["src/entries/*.ts"],
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  dts: declarations && { compilerOptions: { ignoreDeprecations: "6.0" } },
});
