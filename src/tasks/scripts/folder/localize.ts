import { posix } from "node:path";
import { FILE_URI_IN_TEXT, findFileUris, parseFileUri } from "../../../model/file-uri.ts";
import { copyStoredFile, type Stage, vacate } from "./stage.ts";

/** Copies in the stored files that a script names, each once, and puts their paths in place of their URIs. */
export class Localizer {
  private readonly paths = new Map<string, string>();

  constructor(
    private readonly stage: Stage,
    private readonly subfolder: string,
  ) {}

  /** A URI that this execution may not read stays as it is. */
  async localize(text: string): Promise<string> {
    for (const uri of findFileUris(text)) {
      const address = parseFileUri(uri);
      if (!address || this.paths.has(uri) || !this.stage.context.files.mayRead(uri)) continue;
      // The path lands in source code unescaped, so the name keeps only harmless characters.
      const name = posix.basename(address.path).replace(/[^\w.-]/g, "_");
      const path = await vacate(this.stage.folder, `${this.subfolder}/${this.paths.size}/${name}`);
      await copyStoredFile(this.stage, uri, path);
      this.paths.set(uri, path);
    }
    return this.paths.size === 0 ? text : text.replace(FILE_URI_IN_TEXT, (uri) => this.paths.get(uri) ?? uri);
  }
}
