#include "cli/common/game_warnings.h"

#include "base/parse.h"
#include "cli/output/output.h"
#include "game/review/review.h"

void warn_of_game_profile(const char *name_or_path)
{
    ini_file file;
    words findings = {0};
    if (name_valid(name_or_path, "") || !ini_read(name_or_path, &file, NULL))
        return;
    review_game_profile(&file, &findings);
    notify_each("", &findings);
    ini_free(&file);
}
