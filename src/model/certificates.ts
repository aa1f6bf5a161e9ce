/** Node's error codes for a server whose certificate it does not trust, and what to do about one. */
export const UNTRUSTED_CERTIFICATE = {
  when: /CERT|UNABLE_TO_VERIFY/,
  fix: "If a private authority signed it, start Tripline with NODE_EXTRA_CA_CERTS set to that authority's PEM file.",
};
