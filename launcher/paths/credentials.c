/*
 * What is hidden unless the user allows it. Where a tool keeps its secrets apart from its settings
 * and caches, only the secrets are listed, so that builds go on working.
 */
#include <fnmatch.h>
#include <pwd.h>
#include <string.h>

#include "common/alloc.h"
#include "common/paths.h"
#include "common/scope.h"
#include "launcher/paths/defaults.h"
#include "launcher/paths/home.h"
#include "launcher/paths/locate.h"

/* Each list is patterns with a space behind them. "?" stands in for a space in a name. */
static const char in_home[] =
	/* Keys, keyrings and password stores */
	".ssh .gnupg .pki .password-store .gnome2/keyrings .kde/share/apps/kwallet .putty "
	".ecryptfs .Xauthority .ICEauthority .vnc .cert .google_authenticator .electrum "
	".bitcoin .ethereum/keystore "
	/* Clouds and clusters */
	".aws .azure .boto .s3cfg .gsutil .oci .aliyun .bluemix .kube .minikube "
	".docker/config.json .dockercfg .terraformrc .terraform.d/credentials.tfrc.json "
	".vault-token .pulumi/credentials.json .fly/config.yml .databrickscfg .cloudflared "
	".mc/config.json .passwd-s3fs .rclone.conf "
	/* Git, databases and mail */
	".git-credentials .git-credential-cache .gitcookies .netrc .authinfo .authinfo.gpg "
	".subversion/auth .cvspass .pgpass .my.cnf .mylogin.cnf .msmtprc .fetchmailrc "
	".smbcredentials .davfs2/secrets "
	/* Package registries */
	".npmrc .yarnrc.yml .pypirc .cargo/credentials .cargo/credentials.toml .gem/credentials "
	".m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .ivy2/.credentials "
	".sbt/.credentials .composer/auth.json .hex/hex.config .pub-cache/credentials.json "
	".huggingface/token .kaggle "
	/* Coding agents */
	".claude.json .claude.json.backup .claude/.credentials.json .codex/auth.json "
	".gemini/oauth_creds.json .aider.conf.yml "
	/* Browsers and mail readers, also as snaps and flatpaks */
	".mozilla .thunderbird .librewolf .waterfox snap/firefox snap/chromium snap/thunderbird "
	".var/app ";

static const char histories[] =
	".*_history .*_history-* .*-history .history .histfile .zhistory .Rhistory .lesshst "
	".viminfo .zsh_sessions .bash_sessions fish_history history.sqlite ";

static const char in_config[] =
	"gcloud doctl hcloud rclone sops/age op 1Password Bitwarden Bitwarden?CLI keepassxc "
	"helm/registry helm/repositories.yaml containers/auth.json .wrangler netlify "
	"git/credentials gh/hosts.yml hub glab-cli github-copilot pypoetry/auth.toml "
	"composer/auth.json configstore/firebase-tools.json anthropic openai "
	"google-chrome google-chrome-beta google-chrome-unstable chromium BraveSoftware "
	"microsoft-edge vivaldi opera mozilla Signal Slack discord Code/User/globalStorage "
	"Cursor/User/globalStorage ";

static const char in_data[] = "keyrings kwalletd pki gopass python_keyring gem/credentials "
			      "uv/credentials opencode/auth.json com.vercel.cli TelegramDesktop "
			      "fish/fish_history atuin ";

static const char in_cache[] = "huggingface/token huggingface/stored_tokens git/credential "
			       "mozilla thunderbird google-chrome chromium ";

static const char in_runtime[] = "keyring gnupg containers/auth.json ";

static const char in_root[] =
	"etc/shadow etc/shadow- etc/gshadow etc/gshadow- etc/security/opasswd "
	"var/backups/*shadow* etc/ssh/ssh_host_*_key etc/dropbear etc/ssl/private "
	"etc/pki/tls/private etc/letsencrypt etc/krb5.keytab etc/wireguard etc/ipsec.secrets "
	"etc/NetworkManager/system-connections etc/wpa_supplicant/*.conf etc/ppp/*-secrets "
	"etc/apt/auth.conf etc/apt/auth.conf.d etc/mysql/debian.cnf etc/kubernetes/*.conf "
	"etc/kubernetes/pki etc/rancher/k3s/k3s.yaml etc/credstore etc/credstore.encrypted "
	"var/lib/systemd/credential.secret var/lib/sss/db var/lib/cloud/instances run/secrets "
	"run/credentials tmp/krb5cc_* ";

/* Where each list applies in a home, and the variable that moves the place elsewhere. */
static const struct place {
	const char *patterns, *directory, *variable;
} places[] = {
	{ in_home, "", NULL },
	{ histories, "", NULL },
	{ histories, "/.ipython/profile_default", NULL },
	{ histories, "/.local/state", "XDG_STATE_HOME" },
	{ histories, NULL, "ZDOTDIR" },
	{ in_config, "/.config", "XDG_CONFIG_HOME" },
	{ in_data, "/.local/share", "XDG_DATA_HOME" },
	{ in_cache, "/.cache", "XDG_CACHE_HOME" },
	{ in_runtime, NULL, "XDG_RUNTIME_DIR" },
	{ "credentials credentials.toml ", NULL, "CARGO_HOME" },
	{ "config.json ", NULL, "DOCKER_CONFIG" },
	{ "hosts.yml ", NULL, "GH_CONFIG_DIR" },
	{ "token stored_tokens ", NULL, "HF_HOME" },
};

/* Each names a secret itself. */
static const char *const secret_variables[] = {
	"GNUPGHOME",	   "PASSWORD_STORE_DIR", "AWS_SHARED_CREDENTIALS_FILE",
	"CLOUDSDK_CONFIG", "AZURE_CONFIG_DIR",	 "GOOGLE_APPLICATION_CREDENTIALS",
	"KUBECONFIG",	   "PGPASSFILE",	 "NETRC",
	"XAUTHORITY",	   "HISTFILE",
};

/* `directory` is a pattern too. */
static void hide_list(struct path_rules *rules, const char *directory, const char *patterns)
{
	for (const char *end; (end = strchr(patterns, ' ')); patterns = end + 1) {
		AUTO_FREE char *whole =
			xformat("%s/%.*s", directory, (int)(end - patterns), patterns);

		path_rules_add(rules, PATH_HIDE, path_tidy(whole));
	}
}

static void hide_in_home(struct path_rules *rules, const char *home)
{
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (places[i].directory) {
			AUTO_FREE char *directory = xformat("%s%s", home, places[i].directory);

			hide_list(rules, directory, places[i].patterns);
		}
	}
}

/* The pattern for a host directory or file, which may also lie inside a layer. */
static char *pattern_for(const struct strings *bases, const char *host_path)
{
	AUTO_FREE char *inside = locate_host_path(bases, host_path);
	AUTO_FREE char *real = locate_real(bases, inside ?: host_path);

	return pattern_escape(real);
}

static const char *path_in_variable(const char *name)
{
	const char *value = name ? getenv(name) : NULL;

	return value && value[0] == '/' && !path_within(value, "/dev") && value[1] ? value : NULL;
}

static void hide_by_environment(const struct strings *bases, struct path_rules *rules)
{
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		const char *path = path_in_variable(places[i].variable);
		AUTO_FREE char *directory = path ? pattern_for(bases, path) : NULL;

		if (directory)
			hide_list(rules, directory, places[i].patterns);
	}
	for (size_t i = 0; i < ARRAY_SIZE(secret_variables); i++) {
		/* KUBECONFIG is a list. */
		AUTO_FREE char *list = xstrdup(path_in_variable(secret_variables[i]) ?: "");

		for (char *rest = list, *path; (path = strsep(&rest, ":"));)
			if (path[0] == '/' && path[1])
				path_rules_add(rules, PATH_HIDE, pattern_for(bases, path));
	}
}

static bool can_log_in(const struct passwd *account)
{
	const char *shell = basename(account->pw_shell ?: "");

	return strstr(shell, "sh") && strcmp(shell, "shutdown") != 0;
}

/* Homes in odd places: the caller's when HOME points elsewhere, and all that root could read. */
static void hide_in_accounts(const struct strings *bases, struct path_rules *rules,
			     const char *done)
{
	AUTO_CLOSE int fd = locate_open_file(bases, "/etc/passwd");
	AUTO_FCLOSE FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	uid_t caller = getuid();

	if (!file)
		return;
	take_fd(&fd);
	for (const struct passwd *account; (account = fgetpwent(file));) {
		const char *home = account->pw_dir;

		if (!home || home[0] != '/' || strcmp(home, done) == 0)
			continue;
		if (account->pw_uid == caller || (caller == 0 && can_log_in(account))) {
			AUTO_FREE char *tidy = path_tidy(home), *pattern = pattern_escape(tidy);

			if (account->pw_uid == caller ||
			    strrchr(tidy, '/') != tidy + strlen("/home") ||
			    !path_within(tidy, "/home"))
				hide_in_home(rules, pattern);
		}
	}
}

void hide_credentials(const struct strings *bases, struct path_rules *rules)
{
	AUTO_FREE char *home = home_directory();

	hide_list(rules, "", in_root);
	hide_list(rules, "/run/user/*", in_runtime);
	hide_in_home(rules, "/home/*");
	/* By name as well: only on a pattern's literal part does the union follow links. */
	if (home) {
		AUTO_FREE char *pattern = pattern_for(bases, home);

		hide_in_home(rules, pattern);
	}
	hide_in_accounts(bases, rules, home ?: "");
	hide_by_environment(bases, rules);
}

bool is_history_file(const char *path)
{
	AUTO(path_rules_release) struct path_rules rules = { 0 };

	hide_list(&rules, "", histories);
	for (size_t i = 0; i < rules.count; i++)
		if (fnmatch(rules.items[i].pattern + 1, basename(path), 0) == 0)
			return true;
	return false;
}
