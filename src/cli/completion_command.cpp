#include <CLI/CLI.hpp>
#include <map>

#include "cli/command_list.h"

namespace tarn::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  source <(tarn completion bash)        # in ~/.bashrc
  source <(tarn completion zsh)         # in ~/.zshrc, after compinit
  tarn completion fish | source         # in ~/.config/fish/config.fish)";

// Each asks the program what may follow the words before the cursor, and offers files if nothing does.
constexpr const char* kBash = R"sh(_tarn() {
  # COMP_WORDS is also cut at = and :.
  local line=${COMP_LINE:0:COMP_POINT} words
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  words=("${words[@]/#\~/$HOME}")
  mapfile -t COMPREPLY < <("${words[0]}" completion bash --for -- "${words[@]:1}" 2>/dev/null)
}
complete -o default -F _tarn tarn
)sh";

constexpr const char* kZsh = R"sh(#compdef tarn
_tarn() {
  local -a found
  found=(${(f)"$(${words[1]} completion zsh --for -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _tarn ]]; then _tarn "$@"; else compdef _tarn tarn; fi
)sh";

constexpr const char* kFish = R"sh(function __tarn_words
  set -l words (commandline --current-process --cut-at-cursor --tokenize)
  set -l current (commandline --current-token)
  $words[1] completion fish --for -- $words[2..] "$current" 2>/dev/null
end
complete -c tarn -n '__tarn_words | string length -q' -f -a '(__tarn_words)'
)sh";

struct Arguments {
  std::string shell;
  bool asking = false;
  std::vector<std::string> words;
};

/// Follows a command line as far as it is typed.
class Place {
 public:
  explicit Place(const CLI::App& root) : command_(&root) {}

  void Pass(const std::string& word) {
    if (std::exchange(awaited_, nullptr) != nullptr) return;
    if (word.starts_with('-')) {
      for (const CLI::Option* option : Options()) {
        if (option->check_name(word) && option->get_items_expected_min() > 0) awaited_ = option;
      }
    } else if (const CLI::App* inner = arguments_ == 0 ? command_->get_subcommand_no_throw(word) : nullptr) {
      command_ = inner;
    } else {
      ++arguments_;
    }
  }

  std::vector<std::string> Choices(const std::string& typed, const CommonArguments& common) const {
    if (awaited_ != nullptr) {
      if (!awaited_->check_lname("format")) return {};
      return {"table", "csv", "json", "jsonl"};
    }
    std::vector<std::string> choices;
    if (typed.starts_with('-')) {
      for (const CLI::Option* option : Options()) {
        for (const std::string& name : option->get_lnames()) choices.push_back("--" + name);
      }
    } else if (arguments_ == 0) {
      for (const CLI::App* inner : command_->get_subcommands({})) choices.push_back(inner->get_name());
      if (command_->get_option_no_throw("SHELL") != nullptr) return {"bash", "fish", "zsh"};
      const bool of_source =
          command_->get_parent() != nullptr && command_->get_parent()->get_name() == "source";
      if (of_source ? command_->get_name() == "new" || command_->get_name() == "list"
                    : command_->get_option_no_throw("SOURCE") == nullptr)
        return choices;
      if (command_->get_name() == "ingest") choices.emplace_back("auto");
      for (const ingest::SourceInfo& source : OpenLake(common).AllSources()) choices.push_back(source.name);
    }
    return choices;
  }

 private:
  std::vector<const CLI::Option*> Options() const {
    std::vector<const CLI::Option*> options;
    for (const CLI::App* app = command_; app != nullptr;
         app = app->get_fallthrough() ? app->get_parent() : nullptr) {
      for (const CLI::Option* option : app->get_options()) {
        if (!option->get_group().empty()) options.push_back(option);
      }
    }
    return options;
  }

  const CLI::App* command_;
  const CLI::Option* awaited_ = nullptr;
  int arguments_ = 0;
};

void PrintChoices(const CLI::App& root, const Arguments& arguments, CommonArguments common, Output& out) {
  std::vector<std::string> words;
  std::string kept;  // Of the last word, up to its value. Bash replaces only what follows that.
  for (const std::string& word : arguments.words) {
    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    if (equals != std::string::npos) words.push_back(word.substr(0, equals));
    words.push_back(word.substr(equals + 1));
    kept = word.substr(0, arguments.shell == "bash" ? 0 : equals + 1);
  }
  if (words.empty()) words.emplace_back();
  Place place(root);
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    place.Pass(words[i]);
    if (words[i] == "--lake") common.lake = words[i + 1];
  }
  const std::vector<std::string> choices = place.Choices(words.back(), common);
  for (const std::string& choice : std::set(choices.begin(), choices.end())) {
    if (choice.starts_with(words.back())) out.Write(kept + choice + '\n');
  }
}

}  // namespace

void AddCompletionCommand(CommandList& commands) {
  static const std::map<std::string, const char*> kScripts = {
      {"bash", kBash}, {"fish", kFish}, {"zsh", kZsh}};
  const auto arguments = std::make_shared<Arguments>();
  const auto root = std::make_shared<const CLI::App*>();
  CLI::App* command = commands.Add("completion", "Print a script that lets a shell complete tarn's commands",
                                   [arguments, root](const CommonArguments& common, Output& out) {
                                     if (arguments->asking) {
                                       PrintChoices(**root, *arguments, common, out);
                                     } else if (!arguments->words.empty()) {
                                       throw Error(ErrorCode::kUsage, "name one shell, and nothing after it");
                                     } else {
                                       out.Write(kScripts.at(arguments->shell));
                                     }
                                     return ExitStatus::kDone;
                                   });
  *root = command->get_parent();
  command->footer(kFooter)
      ->add_option("SHELL", arguments->shell, "bash, fish or zsh")
      ->required()
      ->check(CLI::IsMember(kScripts).description(""))
      ->type_name("");
  command->add_flag("--for", arguments->asking)->group("");
  command->add_option("WORDS", arguments->words)->group("");
}

}  // namespace tarn::cli
