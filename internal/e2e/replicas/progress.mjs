// Calls the tool "export" with an official TypeScript SDK client, and prints
// each progress message as it arrives and then the result, one a line.
//
//   node progress.mjs v1|v2 ENDPOINT JOB
const [version, endpoint, job] = process.argv.slice(2);
const v2 = version === "v2";
const { Client, StreamableHTTPClientTransport } = v2
  ? await import("@modelcontextprotocol/client")
  : {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
    };

const client = new Client({ name: "progress", version: "0" }, v2 ? { versionNegotiation: { mode: "auto" } } : {});
await client.connect(new StreamableHTTPClientTransport(new URL(endpoint)));
const call = { name: "export", arguments: { job } };
const options = { onprogress: ({ message }) => console.log(message ?? "") };
const result = await (v2 ? client.callTool(call, options) : client.callTool(call, undefined, options));
console.log(result.content[0].text);
await client.close();
