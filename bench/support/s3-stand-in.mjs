// Lists a made-up bucket the way S3 does, after a delay: node s3-stand-in.mjs PORT OBJECTS DELAY_MS
import { createServer } from "node:http";

const [port, count, delay] = process.argv.slice(2).map(Number);
const PAGE = 1000;
const keyOf = (index) => `data/part-${String(index).padStart(8, "0")}.parquet`;
const indexAfter = (key) => (key ? Number(/\d{8}/.exec(key)?.[0] ?? -1) + 1 : 0);

function entry(index) {
  const etag = index.toString(16).padStart(32, "0");
  return (
    `<Contents><Key>${keyOf(index)}</Key><LastModified>2020-01-01T00:00:00.000Z</LastModified>` +
    `<ETag>&quot;${etag}&quot;</ETag><Size>${1000 + index}</Size><StorageClass>STANDARD</StorageClass></Contents>`
  );
}

createServer((request, response) => {
  const query = new URL(request.url, "http://127.0.0.1").searchParams;
  const first = indexAfter(query.get("continuation-token") ?? query.get("start-after"));
  const beyond = Math.min(count, first + PAGE);
  let body = `<?xml version="1.0" encoding="UTF-8"?><ListBucketResult><IsTruncated>${beyond < count}</IsTruncated>`;
  if (beyond < count) body += `<NextContinuationToken>${keyOf(beyond - 1)}</NextContinuationToken>`;
  if (query.has("encoding-type")) body += "<EncodingType>url</EncodingType>";
  for (let index = first; index < beyond; index++) body += entry(index);
  setTimeout(() => response.end(`${body}</ListBucketResult>`), delay);
}).listen(port, "127.0.0.1");
