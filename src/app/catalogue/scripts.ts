export { nodeCommands, nodeScript } from "../../tasks/scripts/node.ts";
export { pythonCommands, pythonScript } from "../../tasks/scripts/python.ts";
export { shellCommands, shellScript } from "../../tasks/scripts/shell.ts";
export { workingDirectory } from "../../tasks/scripts/working-directory.ts";
