import fc from 'fast-check';
import { redact, replaceSecrets } from '../../src/secrets/redact.ts';

const lines = (text) => text.trim().split('\n');
const filler = (length) => 'a1B2c3'.repeat(30).slice(0, length);

/** § stands for the secret, which must be all that goes. */
const CARRIERS = lines(String.raw`
DB_PASS=§ ./migrate
STRIPE_KEY=§ node charge.js
MYSQL_PWD=§ mysql -u root
PGPASSWORD='§' psql -h db
export API_KEY="§"
env SECRET_KEY_BASE=§ SSHPASS=§ GH_PAT=§ REDIS_AUTH=§ make
(GITHUB_TOKEN=§)
sh -c "DB_PASS=§ make deploy" && ssh host 'TOKEN="§" make'
set -gx NPM_TOKEN §
docker run -e "DB_PASSWORD=§" -e POSTGRES_PASSWORD=§ -p 5432:5432 "my image"
docker login -u sam -p § registry.example.com
sudo /usr/bin/podman login --password=§
helm registry login -u sam -p § host
oc login -u sam -p § https://host
az login --service-principal -u id -p § --tenant t
echo § | docker login -u sam --password-stdin
printf '%s' '§' | gh auth login --with-token
echo § | sudo -S apt update
sudo -S true <<< '§'
aws configure set aws_secret_access_key §
aws configure set --profile prod aws_session_token "§"
aws secretsmanager create-secret --name db --secret-string §
aws rds create-db-instance --master-user-password §
npm config set //registry.example.com/:_authToken §
npm config set //registry.example.com/:_authToken=§
git config --global github.token §
drift config set api_key §
sometool config set client_secret §
gh secret set DEPLOY -b §
kubectl create secret generic db --from-literal=url=§
fly secrets set A=§ B=§
vault login §
mysql -uroot -p§ shop
mysqldump -u root -p'§' shop > shop.sql
docker exec db mysql -p§ -e 'select 1'
ssh host 'mysql -p§' && echo 'done'
bash -c "docker login -p \"§\" host"
don't run mysql -p§ if it's down
mysql -e "ALTER USER sam IDENTIFIED BY '§'"
psql -c "create role sam with password '§';"
redis-cli -h db -a § ping
redis-cli AUTH §
mongosh -u sam -p §
sqlcmd -S db -U sa -P §
sqlplus scott/§
sshpass -p § ssh -p 22 host
curl -sSu sam:§ https://host
curl --user 'sam:§' https://host
curl -H "Authorization: token §" https://host
curl -H 'X-Api-Key: §' https://host
curl 'https://host/x?access_token=§&page=2'
curl -d '{"password": "§", "user": "sam"}' host
curl -d "{\"password\":\"§\"}" host
curl -d "user=sam&password=§" host
git clone https://sam:§@host/x.git
psql postgres://sam:§@db:5432/shop
dotnet run "Server=db;Password=§;Pooling=true"
zip -rP § out.zip docs
7z a -p§ out.7z docs
pdftk a.pdf input_pw § output b.pdf
pass=§; pw='§' ./login
openssl enc -aes-256-cbc -pass pass:§ -in a
keytool -list -storepass §
ssh-keygen -t ed25519 -N '§'
ldapsearch -x -D cn=admin -w §
htpasswd -b users sam §
smbclient //host/share -U sam%§
nmcli dev wifi connect home password §
security add-generic-password -a sam -s mail -w §
terraform apply -var 'db_password=§'
java -Dspring.datasource.password=§ -jar app.jar
anytool --api-key § --verbose
  password: §
machine host login sam password §
<password>§</password>
my password is §
secret_key = "§"
`);

test.each(CARRIERS)('%s', (carrier) => {
  for (const secret of ['swordfish', 'Tr0ub4dor-3!x', filler(40)])
    expect(redact(carrier.replaceAll('§', secret))).toBe(carrier.replaceAll('§', '[redacted]'));
});

test.each([
  `ghp_${filler(36)}`,
  `ghp_${filler(24)}`,
  `sk-ant-${filler(30)}`,
  `AKIA${'A1B2'.repeat(4)}`,
  `SG.${filler(22)}.${filler(43)}`,
  `hvs.${filler(95)}`,
  `shpat_${'ab12'.repeat(8)}`,
  `dapi${'ab12'.repeat(8)}`,
  `newco_${filler(40)}`,
  `eyJ${filler(20)}.${filler(20)}.${filler(20)}`,
  `-----BEGIN RSA PRIVATE KEY-----\n${filler(64)}\n-----END RSA PRIVATE KEY-----`,
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${filler(64)}`,
])('the token %j is known by its form', (token) => {
  expect(redact(`use ${token} for this`)).toBe('use [redacted] for this');
});

test.each(
  lines(`
grep -r password .
grep -rn "token=" src "lib"
grep 'password:' a.yml 'b c.yml'
TOKEN=$TOKEN make
TOKEN=$(cat token.txt) make
TOKEN= make
docker login -p "$PASSWORD" host
docker login -u sam --password-stdin < token.txt
cat token.txt | docker login --password-stdin
docker run --name mongo -p 27017:27017 mongo
docker run --name mysql -p3306:3306 -u 1000:1000 mysql
mysql -u root -p shop
mysql -P3306 -h db
mongosh -uphilip shop
mkdir -p secrets/token
ssh -p 2222 host
sort --key=2 -k3 a.txt
PWD=/tmp OLDPWD=/ SORT_KEY=name MAX_TOKENS=100 TOKENIZERS_PARALLELISM=false make
TOKEN_FILE=a.txt SSH_AUTH_SOCK=/tmp/agent SSH_KEY=~/.ssh/id_rsa GIT_ASKPASS=helper make
llm --max-tokens 100 --token-file a --no-password b
aws configure set region eu-west-1
aws s3api get-object --key reports/2024.csv out.csv
aws secretsmanager get-secret-value --secret-id prod/db
kubectl get secret db -o yaml
git config user.name sam
git config --global credential.helper store
git config credential.helper store
git commit -m "fix: token refresh fails"
git commit -m "auth: check the token"
git checkout task-add-a-long-branch-name
git show 3f2a9c1d5e3f2a9c1d5e3f2a9c1d5e3f2a9c1d5e
curl http://localhost:8080/users/@sam
curl -u sam https://host
echo hello | sudo tee a.txt
htpasswd -c users sam
set -e
set the password for sam
generate an ssh key ed25519
Basic arithmetic
Unexpected token: end of input
token = lexer.next()
const token = sampled;
sam ALL=(ALL) NOPASSWD: ALL
const token = tokens[0];
password: string;
connect(password=self.get_password(), token=None)
if (token === other) pass
proxy_pass http://backend;
`),
)('%s stays', (text) => {
  expect(redact(text)).toBe(text);
});

test('a secret that one string places is removed from the others, and JSON stays JSON', () => {
  const call = { arguments: JSON.stringify({ command: 'mysql -p"open sesame"', apiKey: 'abc' }) };
  expect(redact({ request: 'log in with open sesame', call })).toEqual({
    request: 'log in with [redacted]',
    call: { arguments: JSON.stringify({ command: 'mysql -p"[redacted]"', apiKey: '[redacted]' }) },
  });
});

test('masking can be reversed, and removing twice changes nothing more', () => {
  const piece = fc.oneof(fc.constantFrom(...CARRIERS), fc.constantFrom(...'"\'\\ \n|=:;$()'), fc.string());
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 6 }), fc.stringMatching(/^[!-~]{1,12}$/), (pieces, secret) => {
      const text = pieces.join(' ').split('§').join(secret);
      const hidden = [];
      const masked = replaceSecrets(text, (found) => `«${hidden.push(found) - 1}»`);
      expect(masked.replace(/«(\d+)»/g, (_, number) => hidden[number])).toBe(text);
    }),
    { seed: 1, numRuns: 300 },
  );
  for (const carrier of CARRIERS) {
    const clean = redact(carrier.replaceAll('§', 'swordfish'));
    expect(redact(clean)).toBe(clean);
  }
});

test("the password of rar's -hp goes with the letter before it", () => {
  expect(redact('rar a -hpswordfish a.rar notes')).toBe('rar a -h[redacted] a.rar notes');
});
