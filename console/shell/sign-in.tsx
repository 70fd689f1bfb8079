import { call } from '../../client/http.ts';
import { Field } from '../ui/fields.tsx';
import { Form, type FormValues } from '../ui/form.tsx';
import { Notice } from '../ui/notice.tsx';

/** The key is swapped for a cookie that scripts cannot read, and is not kept. */
async function signIn(values: FormValues): Promise<void> {
  const headers = { Authorization: `Bearer ${values.text('key')}` };
  const { url } = await call('createSignInLink', {}, { headers });
  await fetch(new URL(url, location.href).pathname);
  // Reloading drops the previous session's cached data.
  location.reload();
}

export const SignIn = () => (
  <main className="centered-page centered">
    <div className="stack">
      <img src="/assets/icon.svg" alt="" width={36} height={36} />
      <h1>Sign in to Greenlight</h1>
      <p className="muted">
        Open the one-time link that <code>greenlight up</code> prints, or paste an API key.
      </p>
      {new URLSearchParams(location.search).get('sign-in') === 'expired' && (
        <Notice tone="warn">That link has expired, or was already used.</Notice>
      )}
      <Form submit="Sign in" action={signIn}>
        <Field label="API key" name="key" type="password" placeholder="gl_key_…" pattern="\s*[!-~]+\s*" required />
      </Form>
    </div>
  </main>
);
