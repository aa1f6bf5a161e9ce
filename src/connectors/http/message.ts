export interface HttpRequest {
  url: string;
  method: string;
  headers?: Record<string, string>;
  /** Sent with a body, unless `headers` names one. */
  contentType?: string;
  body?: string | StreamedBody;
  options?: HttpOptions;
}

/** Opened anew for each redirect that asks for the body again. */
export interface StreamedBody {
  /** In place of any other, since it may name a boundary. */
  contentType: string;
  length: number;
  open(): AsyncIterable<Uint8Array>;
}

export interface HttpOptions {
  followRedirects?: boolean;
  /** For a reply that names no charset. */
  defaultCharset?: string;
  /** In milliseconds. */
  timeout?: { connectTimeout?: number; readIdleTimeout?: number };
  ssl?: { insecureTrustAllCertificates?: boolean };
  proxy?: ProxyOptions;
}

export interface ProxyOptions {
  type: "HTTP" | "DIRECT";
  address?: string;
  port?: number;
  username?: string;
  password?: string;
}

/** Names are in lower case. */
export type ReplyHeaders = Record<string, string[]>;

export interface HttpReply<Body> {
  code: number;
  headers: ReplyHeaders;
  body: Body;
  /** Who answered, after redirects. Unlike the rest of a URL, it is safe to show. */
  host: string;
}

/** Registers a listener for the news that the reply is no longer wanted. */
export type OnAbort = (listener: (reason: Error) => void) => void;
