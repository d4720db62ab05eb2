#include "launcher/options/text.h"

#include <fcntl.h>
#include <iconv.h>
#include <stdbool.h>
#include <string.h>

#include "common/alloc.h"
#include "common/error.h"
#include "common/io.h"
#include "common/scope.h"

static bool starts_with(const char *text, const char *mark)
{
	return strncmp(text, mark, strlen(mark)) == 0;
}

/* Replaces `*text`, and returns its new length. */
static ssize_t from_utf16(char **text, size_t length)
{
	/* Two bytes become at most three. */
	size_t room = 2 * length;
	AUTO_FREE char *converted = xalloc(room + 1);
	char *in = *text, *out = converted;
	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if (converter == (iconv_t)-1)
		return negative_errno();

	ssize_t rc = SYS((ssize_t)iconv(converter, &in, &length, &out, &room));
	iconv_close(converter);
	if (rc < 0)
		return -EILSEQ;
	free(*text);
	*text = take_pointer(&converted);
	return out - *text;
}

int text_load(const char *path, size_t *budget, char **text)
{
	static const char utf8_mark[] = "\xef\xbb\xbf";
	AUTO_CLOSE int fd = SYS(open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC));
	AUTO_FREE char *bytes = NULL;
	ssize_t length = fd < 0 ? fd : read_all(fd, *budget, &bytes);

	if (length == -EFBIG)
		return -EFBIG;
	if (length < 0)
		return fail((int)length, "cannot read %s", path);
	*budget -= (size_t)length;

	if (starts_with(bytes, "\xff\xfe") || starts_with(bytes, "\xfe\xff"))
		length = from_utf16(&bytes, (size_t)length);
	if (length < 0)
		return fail((int)length, "cannot read %s as UTF-16", path);
	if (strlen(bytes) != (size_t)length) {
		error_record(0, "%s is not text: it holds a NUL byte", path);
		error_hint("Save it as UTF-8.");
		return -EILSEQ;
	}
	*text = xstrdup(bytes + (starts_with(bytes, utf8_mark) ? strlen(utf8_mark) : 0));
	return 0;
}
