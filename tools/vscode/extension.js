// Tells VS Code how to start Tallow's debugger and language server. All the work is the program's.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const program = () => vscode.workspace.getConfiguration("tallow").get("path");

let client;

exports.activate = (context) => {
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory("tallow", {
      createDebugAdapterDescriptor: (session) =>
        new vscode.DebugAdapterExecutable(program(), ["debug"], { cwd: session.workspaceFolder?.uri.fsPath }),
    }),
    // With no launch file, F5 plays the folder that is open.
    vscode.debug.registerDebugConfigurationProvider("tallow", {
      resolveDebugConfiguration: (_folder, given) =>
        given.request ? given : { type: "tallow", request: "launch", name: "Play", pack: "${workspaceFolder}" },
    }),
  );

  // The server loads a game again when one of its other files changes, such as a scene.
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.{lua,luau,toml,json,csv,tsv}");
  const documentSelector = [{ scheme: "file", pattern: "**/*.{lua,luau}" }];
  const server = { command: program(), args: ["lsp"] };
  client = new LanguageClient("tallow", "Tallow", server, { documentSelector, synchronize: { fileEvents } });
  context.subscriptions.push(fileEvents);
  // The client shows a failure to start by itself, and the debugger works without it.
  client.start().catch(() => {});
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
