import { defineConfig } from "tsup";

export default defineConfig(({ dts }) => ({
  entry: ["src/entries/*.ts"],
  format: "esm",
  target: "node20",
  clean: true,
  removeNodeProtocol: false,
  dts: dts ? { compilerOptions: { ignoreDeprecations: "6.0" } } : false,
}));
