/** Node's error codes for a server whose certificate it does not trust, and what to do. The first match counts. */
export const CERTIFICATE_FAULTS: readonly { when: RegExp; fix: string }[] = [
  { when: /^ERR_TLS_CERT_ALTNAME_INVALID$/, fix: "Use a host name that the certificate lists." },
  { when: /^CERT_(HAS_EXPIRED|NOT_YET_VALID)$/, fix: "Check the certificate's dates, and this machine's clock." },
  {
    when: /CERT|UNABLE_TO_VERIFY/,
    fix: "If a private authority signed it, start Tripline with NODE_EXTRA_CA_CERTS set to that authority's PEM file.",
  },
];
