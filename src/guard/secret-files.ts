export { isSampleFile } from '../config/env-files.ts';

const SECRET_FILES = [
  /(^|\/)\.(solobot|soloncode|hcode)\/(settings\.json|config\.yml|channels\/.*)$/i,
  /(^|\/)(\.env\.[^/]*|\.(envrc|npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials)|\.?mcp\.json)$/i,
  /(^|\/)(id_(rsa|dsa|ecdsa|ed25519)|credentials(\.json)?|secrets?\.(json|ya?ml|toml)|\.dev\.vars)$/i,
  /\.(env|pem|key|p12|pfx|jks|keystore|tfstate)$/i,
];

/** By its name, a file that is made to hold secrets. */
export const isSecretFile = (path: string): boolean => SECRET_FILES.some((name) => name.test(path));
