import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { codecs } from "../../src/connectors/kafka/compression.ts";
import { FORMATS } from "../../src/connectors/kafka/formats.ts";
import { readProperties } from "../../src/connectors/kafka/properties.ts";
import { saslOptions } from "../../src/connectors/kafka/security.ts";
import { toJson } from "../../src/model/json.ts";
import { startService } from "../support/service.ts";

describe("Kafka properties", () => {
  it("are named at load when they have no effect or a value that cannot work", async () => {
    await using service = await startService();
    const { problems } = await service.service.flows.check(`
id: flow
namespace: test
tasks:
  - id: send
    type: io.kestra.plugin.kafka.Produce
    from: { value: a }
    properties:
      bootstrap.servers: "{{ envs.brokers }}"
      security.protocol: sasl_ssl
      sasl.mechanism: GSSAPI
      sasl.username: me
      linger.ms: 5
      auto.ofset.reset: earliest
`);
    expect(problems.map(({ severity, problem, fix }) => `${severity} ${problem} ${fix}`)).toEqual([
      expect.stringMatching(/^error .*the user or the password is missing/),
      expect.stringMatching(/^error .*"sasl.mechanism".*PLAIN, SCRAM-SHA-256/),
      expect.stringMatching(/^warning .*"linger.ms" has no effect/),
      expect.stringMatching(/^warning .*Did you mean "auto.offset.reset"/),
    ]);
  });

  it("give credentials only to a protocol that uses them", () => {
    const given = {
      "bootstrap.servers": "kafka:9092",
      "sasl.jaas.config": `Module required username='me' password="a\\"b;";`,
    };
    expect(saslOptions(readProperties({ ...given, "security.protocol": "SASL_SSL" }))).toMatchObject({
      username: "me",
      password: 'a"b;',
    });
    expect(() => readProperties(given)).toThrow("Set security.protocol to SASL_SSL");
  });
});

it.each([
  ["SHORT", "fffe", "-2"],
  ["INTEGER", "00010000", "65536"],
  ["LONG", "7fffffffffffffff", "9223372036854775807"],
  ["FLOAT", "3dcccccd", "0.1"],
  ["DOUBLE", "4014000000000000", "5.0"],
  ["BYTE_ARRAY", "00ff", '"AP8="'],
] as const)("%s has the bytes that Java gives it", (name, hex, json) => {
  const value = FORMATS[name].read(Buffer.from(hex, "hex"), 10);
  expect([toJson(value), FORMATS[name].write(value)?.toString("hex")]).toEqual([json, hex]);
});

it.each(Object.entries(codecs))(
  "%s gives back what it was given, and names itself when it cannot",
  async (name, codec) => {
    await fc.assert(
      fc.property(fc.uint8Array({ minLength: 1 }), async (bytes) => {
        const buffer = Buffer.from(bytes);
        expect(await codec.decompress(await codec.compress({ buffer }))).toEqual(buffer);
      }),
    );
    await expect(codec.decompress(Buffer.from("not compressed at all"))).rejects.toThrow(`${name} compression`);
  },
);
