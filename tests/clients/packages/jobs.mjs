// The tool job in each Node.js library, as jobs.py has it for Python.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";

import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import Anthropic from "@anthropic-ai/sdk";
import { betaTool } from "@anthropic-ai/sdk/helpers/beta/json-schema";
import { GoogleGenAI } from "@google/genai";
import { generateText, stepCountIs, streamText, tool } from "ai";
import OpenAI from "openai";
import { z } from "zod";

const SYSTEM = "Be brief.", apiKey = "dummy-key", MOST_TURNS = 4;
const SCHEMA = { type: "object", properties: { name: { type: "string" } }, required: ["name"] };
const NAMED = { name: "read_note", description: "Read a file." };
let job;

const readNote = ({ name }) => readFileSync(join(job.folder, basename(name)), "utf8");
const runCall = (name, input) => ({ read_note: readNote })[name](input);
const total = (pairs) => [0, 1].map((at) => pairs.reduce((sum, pair) => sum + (pair[at] ?? 0), 0));
const openaiClient = () => new OpenAI({ baseURL: `${job.url}/v1`, apiKey, maxRetries: 0 });

async function openaiChat() {
  const runner = openaiClient().chat.completions.runTools(
    {
      model: job.model,
      messages: [{ role: "system", content: SYSTEM }, { role: "user", content: job.ask }],
      tools: [{ type: "function", function: { ...NAMED, parameters: SCHEMA, parse: JSON.parse, function: readNote } }],
      ...(job.stream && { stream: true, stream_options: { include_usage: true } }),
    },
    { maxChatCompletions: MOST_TURNS },
  );
  const answer = await runner.finalContent(), usage = await runner.totalUsage();
  return [answer, usage.prompt_tokens, usage.completion_tokens];
}

async function openaiResponses() {
  const { responses } = openaiClient(), input = [{ role: "user", content: job.ask }], counts = [];
  const tools = [{ type: "function", ...NAMED, parameters: SCHEMA, strict: false }];
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const request = { model: job.model, instructions: SYSTEM, input, tools };
    const reply = await (job.stream ? responses.stream(request).finalResponse() : responses.create(request));
    counts.push([reply.usage?.input_tokens, reply.usage?.output_tokens]);
    const calls = reply.output.filter((item) => item.type === "function_call");
    if (!calls.length) return [reply.output_text, ...total(counts)];
    input.push(...reply.output);
    for (const { call_id, name, arguments: text } of calls) {
      input.push({ type: "function_call_output", call_id, output: runCall(name, JSON.parse(text)) });
    }
  }
  throw new Error("too many turns");
}

async function anthropicNode() {
  const runner = new Anthropic({ baseURL: job.url, apiKey, maxRetries: 0 }).beta.messages.toolRunner({
    model: job.model,
    max_tokens: 1024,
    system: SYSTEM,
    tools: [betaTool({ ...NAMED, inputSchema: SCHEMA, run: readNote })],
    messages: [{ role: "user", content: job.ask }],
    stream: job.stream,
    thread: false,
    max_iterations: MOST_TURNS,
  });
  const replies = [];
  for await (const each of runner) replies.push(job.stream ? await each.finalMessage() : each);
  const texts = replies.at(-1).content.filter((block) => block.type === "text").map((block) => block.text);
  return [texts.join(""), ...total(replies.map(({ usage }) => [usage?.input_tokens, usage?.output_tokens]))];
}

async function googleGenaiNode() {
  const chat = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: job.url } }).chats.create({
    model: job.model,
    config: { systemInstruction: SYSTEM, tools: [{ functionDeclarations: [{ ...NAMED, parametersJsonSchema: SCHEMA }] }] },
  });
  const counts = [];
  let message = job.ask;
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const chunks = job.stream ? await Array.fromAsync(await chat.sendMessageStream({ message })) : [await chat.sendMessage({ message })];
    const usage = chunks.findLast((chunk) => chunk.usageMetadata)?.usageMetadata;
    counts.push([usage?.promptTokenCount, usage?.candidatesTokenCount]);
    const calls = chunks.flatMap((chunk) => chunk.functionCalls ?? []);
    if (!calls.length) return [chunks.map((chunk) => chunk.text ?? "").join(""), ...total(counts)];
    message = calls.map(({ name, args }) => ({ functionResponse: { name, response: { result: runCall(name, args) } } }));
  }
  throw new Error("too many turns");
}

async function vercel(model) {
  const tools = { read_note: tool({ ...NAMED, inputSchema: z.object({ name: z.string() }), execute: readNote }) };
  const request = { model, system: SYSTEM, prompt: job.ask, tools, stopWhen: stepCountIs(MOST_TURNS), maxRetries: 0 };
  let failure;
  const result = job.stream ? streamText({ ...request, onError: ({ error }) => (failure ??= error) }) : await generateText(request);
  await result.consumeStream?.();
  if (failure) throw failure;
  const usage = await result.totalUsage;
  return [await result.text, usage.inputTokens, usage.outputTokens];
}

const PROVIDERS = {
  chat: () => createOpenAI({ baseURL: `${job.url}/v1`, apiKey }).chat,
  responses: () => createOpenAI({ baseURL: `${job.url}/v1`, apiKey }),
  messages: () => createAnthropic({ baseURL: `${job.url}/v1`, apiKey }),
  gemini: () => createGoogleGenerativeAI({ baseURL: `${job.url}/v1beta`, apiKey }),
};
const JOBS = {
  "openai-node": () => (job.api === "chat" ? openaiChat() : openaiResponses()),
  "anthropic-node": anthropicNode,
  "google-genai-node": googleGenaiNode,
  "vercel-ai": () => vercel(PROVIDERS[job.api]()(job.model)),
  "vercel-ai-compatible": () =>
    vercel(createOpenAICompatible({ name: "local", baseURL: `${job.url}/v1`, apiKey, includeUsage: true })(job.model)),
};

console.log = console.info = console.error;
process.on("unhandledRejection", () => {});  // some libraries fail their other promises too
for await (const line of createInterface({ input: process.stdin })) {
  job = JSON.parse(line);
  let report;
  try {
    const [answer, ...counts] = await JOBS[job.client]();
    report = { answer: String(answer), counts };
  } catch (error) {
    report = { error: `${error?.name}: ${error?.message ?? JSON.stringify(error)}` };
  }
  process.stdout.write(`${JSON.stringify(report)}\n`);
}
