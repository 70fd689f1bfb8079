import { createHash, createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const REGION = 'us-east-1';
const LEAST_PART_BYTES = 5 * 2 ** 20;

const xml = (fields) =>
  Object.entries(fields)
    .map(([name, value]) => `<${name}>${typeof value === 'object' ? xml(value) : value}</${name}>`)
    .join('');
const s3Error = (status, Code, more) => [status, xml({ Error: { Code, ...more } })];
const metadataIn = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => /^(x-amz-meta-|content-type$)/.test(name)));
/** As S3 lists a key when it is asked for `encoding-type=url`. */
const listedKey = (key) => encodeURIComponent(key).replaceAll('%2F', '/').replaceAll('%20', '+');

/** Signature Version 4 of a request, as its sender should have made it. */
function signatureOf({ method, headers }, { pathname, searchParams }, scope, signed, secretKey) {
  const query = [...searchParams].map((pair) => pair.map(encodeURIComponent).join('=')).sort();
  const lines = signed.split(';').map((name) => `${name}:${headers[name]}\n`);
  const canonical = [method, pathname, query.join('&'), lines.join(''), signed, headers['x-amz-content-sha256']];
  const digest = createHash('sha256').update(canonical.join('\n')).digest('hex');
  const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, digest].join('\n');
  const sign = (key, part) => createHmac('sha256', key).update(part).digest();
  return [...scope.split('/'), text].reduce(sign, `AWS4${secretKey}`).toString('hex');
}

/**
 * One S3 bucket, with as much of the API as storage uses. `uploads` has the unfinished ones, by id.
 * The same origin hands out a role's keys as EC2, ECS and STS do. `faults` are replies to give in place of the next ones.
 */
export async function startS3Double() {
  const [objects, uploads, faults] = [new Map(), new Map(), []];
  const [downloaded, written] = [new Map(), []];
  const policy = { listsUploads: true };
  const keys = new Map([['a', { accessKey: 'a', secretKey: 's' }]]);
  const link = { uploadMs: 0 };
  const role = { lifeMs: 3600_000, issued: [] };

  function issueKeys() {
    const issued = { accessKey: randomUUID(), secretKey: randomUUID(), sessionToken: randomUUID() };
    keys.set(issued.accessKey, issued);
    return issued;
  }

  function roleKeys(tokenField) {
    const issued = issueKeys();
    role.issued.push(issued);
    const Expiration = new Date(Date.now() + role.lifeMs).toISOString();
    const { accessKey: AccessKeyId, secretKey: SecretAccessKey, sessionToken } = issued;
    return { AccessKeyId, SecretAccessKey, [tokenField]: sessionToken, Expiration };
  }

  function answerForRole({ headers }, { pathname }, body) {
    if (role.status) return [role.status];
    if (pathname === '/latest/api/token') return [200, 'session'];
    if (pathname.startsWith('/latest/') && headers['x-aws-ec2-metadata-token'] !== 'session') return [401];
    if (pathname.endsWith('/security-credentials/')) return [200, 'worker'];
    if (pathname !== '/') return [200, JSON.stringify(roleKeys('Token'))];
    if (new URLSearchParams(String(body)).get('WebIdentityToken') !== 'identity') return [400];
    const AssumeRoleWithWebIdentityResult = { Credentials: roleKeys('SessionToken') };
    return [200, xml({ AssumeRoleWithWebIdentityResponse: { AssumeRoleWithWebIdentityResult } })];
  }

  function refusalOf(request, url) {
    const { authorization = '', 'x-amz-security-token': token } = request.headers;
    const [, id, scope, signed, signature] =
      authorization.match(/Credential=(.+?)\/(.+?), ?SignedHeaders=(.+?), ?Signature=(\w+)/) ?? [];
    if (!id) return s3Error(403, 'AccessDenied');
    if (scope.split('/')[1] !== REGION) return s3Error(400, 'AuthorizationHeaderMalformed', { Region: REGION });
    const known = keys.get(id);
    if (!known) return s3Error(403, 'InvalidAccessKeyId');
    if (token !== known.sessionToken) return s3Error(400, 'InvalidToken');
    if (known.expired) return s3Error(400, 'ExpiredToken', { 'Token-0': token });
    if (signature !== signatureOf(request, url, scope, signed, known.secretKey))
      return s3Error(403, 'SignatureDoesNotMatch');
  }

  function answerForUpload({ method, headers }, key, searchParams, body) {
    if (method === 'POST' && searchParams.has('uploads')) {
      const UploadId = `upload+${randomUUID()}`;
      uploads.set(UploadId, { key, metadata: metadataIn(headers), parts: new Map() });
      return [200, xml({ InitiateMultipartUploadResult: { UploadId } })];
    }
    if (searchParams.has('uploads')) {
      if (!policy.listsUploads) return s3Error(403, 'AccessDenied');
      const listed = [...uploads]
        .filter(([, upload]) => upload.key.startsWith(searchParams.get('prefix')))
        .map(([UploadId, { key: Key }]) => xml({ Upload: { Key, UploadId, Initiated: '2020-01-01' } }));
      return [200, xml({ ListMultipartUploadsResult: xml({ IsTruncated: false }) + listed.join('') })];
    }
    const id = searchParams.get('uploadId');
    const { parts, metadata } = uploads.get(id) ?? {};
    if (!uploads.has(id)) return s3Error(404, 'NoSuchUpload');
    if (method === 'PUT') {
      const etag = createHash('md5').update(body).digest('hex');
      parts.set(searchParams.get('partNumber'), { body, etag });
      return [200, '', { etag: `"${etag}"` }];
    }
    if (method === 'POST') {
      const named = [...String(body).matchAll(/<PartNumber>(\d+)<\/PartNumber>\s*<ETag>(\w+)/g)];
      if (named.some(([, number, etag]) => parts.get(number)?.etag !== etag)) return s3Error(400, 'InvalidPart');
      const bodies = named.map(([, number]) => parts.get(number).body);
      if (bodies.slice(0, -1).some(({ length }) => length < LEAST_PART_BYTES)) return s3Error(400, 'EntityTooSmall');
      objects.set(key, { body: Buffer.concat(bodies), modified: new Date(), metadata });
    }
    uploads.delete(id);
    const CompleteMultipartUploadResult = { Location: key, Bucket: 'bucket', Key: key, ETag: '"1"' };
    return method === 'DELETE' ? [204] : [200, xml({ CompleteMultipartUploadResult })];
  }

  function answer({ method, headers }, { pathname, searchParams }, body) {
    const key = decodeURIComponent(pathname.replace(/^\/bucket\/?/, ''));
    if (searchParams.has('uploads') || searchParams.has('uploadId'))
      return answerForUpload({ method, headers }, key, searchParams, body);
    if (searchParams.get('list-type') === '2') {
      // Two to a page, so that paging is tried.
      const [prefix, after] = [searchParams.get('prefix'), searchParams.get('continuation-token') ?? ''];
      const names = [...objects.keys()].filter((name) => name.startsWith(prefix) && name > after).sort();
      const listed = names
        .slice(0, 2)
        .map(
          (name) =>
            `<Contents><Key>${listedKey(name)}</Key><ETag>"1"</ETag><LastModified>2020-01-01</LastModified></Contents>`,
        );
      const next = `<IsTruncated>${names.length > 2}</IsTruncated><NextContinuationToken>${names[1] ?? ''}</NextContinuationToken>`;
      return [200, `<ListBucketResult>${next}${listed.join('')}</ListBucketResult>`];
    }
    if (!key) return [200, xml({ LocationConstraint: '' })];
    if (method === 'DELETE') {
      objects.delete(key);
      return [204];
    }
    if (method === 'PUT') {
      objects.set(key, { body, modified: new Date(), metadata: metadataIn(headers) });
      written.push(key);
      return [200];
    }
    const object = objects.get(key);
    if (!object) return s3Error(404, 'NoSuchKey');
    const [, first, last] = /^bytes=(\d+)-(\d+)$/.exec(headers.range ?? '') ?? [];
    const bytes = first ? object.body.subarray(Number(first), Number(last) + 1) : object.body;
    if (method === 'GET') downloaded.set(key, (downloaded.get(key) ?? 0) + bytes.length);
    return [
      first ? 206 : 200,
      bytes,
      { ...object.metadata, 'last-modified': object.modified.toUTCString(), 'content-length': bytes.length },
    ];
  }

  const server = createServer(async (request, response) => {
    const [url, sent] = [new URL(request.url, 'http://s3'), await buffer(request)];
    if (request.method === 'PUT') await sleep(link.uploadMs);
    const [status, body, headers] = url.pathname.startsWith('/bucket')
      ? (faults.shift() ?? refusalOf(request, url) ?? answer(request, url, sent))
      : answerForRole(request, url, sent);
    // As at S3, the reply to a HEAD goes out without its body.
    response.writeHead(status, { etag: '"1"', ...headers }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  return {
    objects,
    uploads,
    /** Bytes, by key. */
    downloaded,
    /** The key of each upload that came in one part. */
    written,
    link,
    policy,
    role,
    issueKeys,
    failNext: (status, code, headers) =>
      faults.push([status, code ? s3Error(status, code)[1] : '<html></html>', headers]),
    bucket: { name: 'bucket', prefix: 'media/', endpoint, region: REGION, accessKey: 'a', secretKey: 's' },
    close: () => server.close().closeAllConnections(),
  };
}
