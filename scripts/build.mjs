// Bundles the service into one flat folder: `node scripts/build.mjs [OUT_DIR]`.
import { bundle } from "./bundle.mjs";

await bundle(process.argv[2] ?? "dist");
