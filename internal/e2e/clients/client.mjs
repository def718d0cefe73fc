// Drives an official TypeScript SDK client for the Go tests, one JSON line each way.
//
//   node client.mjs v1|v2 SETTINGS
//
// It reads {"tool", "arguments"}, or {} to list the tools, and answers {"value"}
// or {"error"}. When it needs a browser it first writes {"open": URL}, and
// reads the query of the redirect. To ask its user it writes {"ask": params}, and
// reads the response.
import { createInterface } from "node:readline";

const v2 = process.argv[2] === "v2";
const { endpoint, key, redirect, scope, name, elicits } = JSON.parse(process.argv[3]);
const { Client, StreamableHTTPClientTransport, auth } = v2
  ? await import("@modelcontextprotocol/client")
  : {
      ...(await import("@modelcontextprotocol/sdk/client/index.js")),
      ...(await import("@modelcontextprotocol/sdk/client/streamableHttp.js")),
      ...(await import("@modelcontextprotocol/sdk/client/auth.js")),
    };

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const read = async () => JSON.parse((await lines.next()).value ?? "null");
const write = (message) => console.log(JSON.stringify(message));

const saved = {};
const provider = {
  redirectUrl: redirect,
  clientMetadata: {
    client_name: name,
    redirect_uris: [redirect],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => { saved.client = client; },
  tokens: () => saved.tokens,
  saveTokens: (tokens) => { saved.tokens = tokens; },
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => { saved.verifier = verifier; },
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => { saved.discovery = discovery; },
  invalidateCredentials: (what) => { for (const name of what === "all" ? Object.keys(saved) : [what]) delete saved[name]; },
  redirectToAuthorization: (url) => { saved.open = url.href; },
};

let client, transport;
const newTransport = () =>
  new StreamableHTTPClientTransport(new URL(endpoint), key ? { requestInit: { headers: { "X-API-Key": key } } } : { authProvider: provider });

async function finishSignIn() {
  write({ open: saved.open });
  delete saved.open;
  const query = new URLSearchParams(await read());
  if (query.has("error")) throw new Error(query.get("error"));
  await transport.finishAuth(v2 ? query : query.get("code"));
}

async function perform(command) {
  if (scope && !saved.client) {
    transport = newTransport();
    await auth(provider, { serverUrl: endpoint, scope });
    await finishSignIn();
  }
  if (!client) {
    const capabilities = elicits ? { elicitation: { [elicits]: {} } } : {};
    const fresh = new Client({ name, version: "0" }, { capabilities, ...(v2 && { versionNegotiation: { mode: "auto" } }) });
    if (elicits && v2) {
      fresh.setRequestHandler("elicitation/create", ({ params }) => {
        write({ ask: params });
        return read();
      });
    }
    await fresh.connect((transport = newTransport()));
    client = fresh;
  }
  // From the list the SDK learns the output schemas, and it then checks each result.
  if (!command.tool) return (await client.listTools()).tools;
  return client.callTool({ name: command.tool, arguments: command.arguments });
}

for (let command; (command = await read()); ) {
  try {
    const value = await perform(command).catch(async (error) => {
      if (!saved.open) throw error;
      await finishSignIn();
      return perform(command);
    });
    write({ value });
  } catch (error) {
    write({ error: String(error) });
  }
}
await client?.close();
