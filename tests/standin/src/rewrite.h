// Turns preprocessed HIP source into what the host's compiler can build, where a macro cannot do the job.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace standin {

constexpr size_t NOWHERE = std::string::npos;

// The symbol that hiprtcGetLoweredName gives for a name expression. A real one is the kernel's mangled name.
inline std::string lowered_name(size_t number) { return "_Zstandin_expression_" + std::to_string(number); }

class Rewriter {
public:
    explicit Rewriter(std::string text) : text_(std::move(text)) {}

    // Makes shared variables static, and gives an entry to each extern "C" kernel and each name expression.
    std::string rewrite(const std::string& architecture, const std::vector<std::string>& expressions) {
        for (size_t at = 0; at < text_.size();) at = step(at);
        for (size_t at = 0; (at = text_.find("\"+v\"", at)) != NOWHERE;) text_[at + 2] = 'm';  // a vector register
        text_ += "\n";
        for (size_t number = 0; number < expressions.size(); number++) {
            const std::string& expression = expressions[number];
            auto bound = bounds_.find(word_before(expression, std::min(expression.find('<'), expression.size())));
            text_ += entry(lowered_name(number), expression, bound == bounds_.end() ? "1024" : bound->second);
        }
        return text_ + EXPORTED + "const char standin_architecture[] = \"" + architecture + "\";\n";
    }

private:
    static constexpr const char* EXPORTED = R"(extern "C" __attribute__((visibility("default"))) )";

    struct Scope {
        bool is_linkage, c_linkage;  // `extern "C" {` itself, and whether kernels in it have plain names
        std::string after;           // a kernel's entry
    };

    static bool is_name_part(char letter) { return isalnum(static_cast<unsigned char>(letter)) || letter == '_'; }

    static bool has_word(const std::string& text, const std::string& word) {
        for (size_t at = text.find(word); at != NOWHERE; at = text.find(word, at + 1))
            if ((at == 0 || !is_name_part(text[at - 1])) && !is_name_part(text[at + word.size()])) return true;
        return false;
    }

    static std::string word_before(const std::string& text, size_t at) {
        size_t end = at ? text.find_last_not_of(" \t\n", at - 1) + 1 : 0, begin = end;
        while (begin && is_name_part(text[begin - 1])) begin--;
        return text.substr(begin, end - begin);
    }

    static size_t after_parentheses(const std::string& text, size_t open) {
        size_t at = open;
        for (int depth = 0; at < text.size() && (depth += (text[at] == '(') - (text[at] == ')')) > 0;) at++;
        return std::min(at + 1, text.size());
    }

    static std::string entry(const std::string& symbol, const std::string& kernel, const std::string& bound) {
        std::string of = "::standin::Entry<(" + kernel + ")>::";
        return std::string(" ") + EXPORTED + "const ::standin::KernelEntry standin_kernel_" + symbol + " = {" + of +
               "run_thread, " + of + "parameters, unsigned" + "(" + bound + ")};";
    }

    // Deals with the token at `at`, and returns where the next may begin.
    size_t step(size_t at) {
        const char letter = text_[at];
        if (letter == '#' && (at == 0 || text_[at - 1] == '\n')) return std::min(text_.find('\n', at), text_.size());
        if (letter == '"' || (letter == '\'' && !(at && isxdigit(text_[at - 1])))) {
            for (at++; at < text_.size() && text_[at] != letter && text_[at] != '\n'; at++) at += text_[at] == '\\';
            return at + 1;
        }
        if (letter == '_' && text_.compare(at, 15, "__attribute__((") == 0) return attribute(at);
        if (letter == '{') open_scope(text_.substr(head_, at - head_));
        if (letter == '}' && scopes_.size() > 1) {
            text_.insert(at + 1, scopes_.back().after);
            at += scopes_.back().after.size();
            scopes_.pop_back();
        }
        if (letter == '{' || letter == '}' || letter == ';') head_ = at + 1, kernel_ = NOWHERE;
        return at + 1;
    }

    size_t attribute(size_t at) {
        const size_t end = after_parentheses(text_, text_.find('(', at));
        const std::string attributes = text_.substr(at, end - at);
        if (has_word(attributes, "global")) kernel_ = at - head_;
        if (!has_word(attributes, "shared")) return end;
        // The tag goes into the variable's symbol, by which the runtime finds it. C's linkage allows none.
        const bool tagged = !(scopes_.back().is_linkage && scopes_.back().c_linkage);
        const std::string added = tagged ? R"( static __attribute__((abi_tag("standin_shared"))))" : " static";
        text_.insert(end, added);
        return end + added.size();
    }

    void open_scope(const std::string& head) {
        const bool says_c = head.find("extern \"C\"") != NOWHERE || head.find("extern\"C\"") != NOWHERE;
        const bool c_linkage = says_c || (scopes_.back().c_linkage && head.find("\"C++\"") == NOWHERE);
        Scope scope = {has_word(head, "extern") && head.find('(') == NOWHERE, c_linkage};
        std::string name = "__attribute__", bound = "1024";
        // A kernel's name is the first word that parentheses follow, attributes aside.
        for (size_t at = kernel_; name == "__attribute__" && (at = head.find('(', at)) != NOWHERE;) {
            name = word_before(head, at);
            at = after_parentheses(head, at);
        }
        if (name != "__attribute__") {
            if (size_t limits = head.find("amdgpu_flat_work_group_size"); limits != NOWHERE) {
                limits = head.find('(', limits);  // the comma operator picks the upper
                bound = head.substr(limits, after_parentheses(head, limits) - limits);
            }
            if (bound.find_first_not_of("0123456789(), ") == NOWHERE) bounds_[name] = bound;  // valid in any scope
            if (c_linkage && !has_word(head, "static")) scope.after = entry(name, name, bound);
        }
        scopes_.push_back(scope);
    }

    std::string text_;
    std::vector<Scope> scopes_ = {{}};
    std::map<std::string, std::string> bounds_;
    size_t head_ = 0;          // where the present declaration begins
    size_t kernel_ = NOWHERE;  // where in it the `global` attribute is
};

}  // namespace standin
