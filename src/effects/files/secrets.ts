import { names } from '../../core/words.ts';
import { secrecyOf } from '../../secrets/names.ts';

/** Where tools keep credentials, relative to the home folder. */
export const CREDENTIAL_STORES: readonly string[] = names(`
  .ssh .aws .azure .gnupg .kube .netrc .npmrc .pypirc .pgpass .my.cnf .git-credentials .vault-token .password-store
  .docker/config.json .config/gh .config/gcloud .config/rclone .config/op .cargo/credentials.toml .gem/credentials
  .terraform.d/credentials.tfrc.json .cache/huggingface/token .local/share/keyrings .mozilla .config/google-chrome
  .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .local/share/opencode/auth.json .pi/agent/auth.json
  .config/github-copilot .config/containers/auth.json .config/glab-cli .config/doctl .config/sops .s3cfg .oci
  .config/chromium Library/Keychains .bash_history .zsh_history .drift/config.json`);

const SECRET_FILE =
  /(^|\/)(\.env[._-][\w.*-]+|\.envrc|\.htpasswd|\.dev\.vars|id_(rsa|dsa|ecdsa|ed25519|\*)\w*|(secrets?|credentials)\.(json|ya?ml|toml|txt)|[^/]*\.(env|pem|key|p12|pfx|kdbx|keystore|tfstate|tfvars))$|\/etc\/(g?shadow|passwd|master\.passwd)$|^\/proc\/[^/]+\/environ$/i;
/** With a capital, it is mostly a class in source code. */
const CREDENTIALS_FILE = /(^|\/)credentials(\.\w+)?$/;
const PUBLIC_FILE =
  /\.pub$|(\.|\.env[_-])(example|sample|template)$|(^|\/)(example|sample|template)\.env$|\/known_hosts$/;

export function isSecretPath(path: string): boolean {
  if (PUBLIC_FILE.test(path)) return false;
  return (
    SECRET_FILE.test(path) ||
    CREDENTIALS_FILE.test(path) ||
    (/\/[.L]/.test(path) && CREDENTIAL_STORES.some((store) => `${path}/`.includes(`/${store}/`)))
  );
}

/** Wider than what is removed from records: an uncertain name only costs a question here. */
export function isSecretVariable(name: string): boolean {
  return (
    /secret|token|passw(or)?d|passphrase|credential/i.test(name) ||
    secrecyOf(name) === 'certain' ||
    /(api|access|private)[_-]?key/i.test(name)
  );
}
