import type { Resources } from '../../config/resources.ts';
import { isSecretName } from '../../config/secrets.ts';
import { secretsAmong } from '../servers/server.ts';

/** Less the variables that hold a model's key, which `env` or a failing script would print into the conversation. */
export function withoutModelKeys(env: NodeJS.ProcessEnv, { models, providers }: Resources): NodeJS.ProcessEnv {
  const keys = [...Object.values(models), ...Object.values(providers)].flatMap(({ apiKey = '', headers = {} }) =>
    secretsAmong([apiKey, ...Object.entries(headers).flatMap(([name, value]) => (isSecretName(name) ? value : []))]),
  );
  return Object.fromEntries(
    Object.entries(env).filter(([, value = '']) => !secretsAmong([value]).some((each) => keys.includes(each))),
  );
}
