// Tells VS Code how to start Tallow's debugger. All the work is the program's.
const vscode = require("vscode");

const program = () => vscode.workspace.getConfiguration("tallow").get("path");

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
};
