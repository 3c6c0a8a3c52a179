package example.coatcheck;

import android.app.Activity;
import android.app.AlertDialog;
import android.content.ActivityNotFoundException;
import android.content.Intent;
import android.net.Uri;
import android.webkit.JavascriptInterface;
import android.webkit.WebView;
import java.util.HashMap;
import java.util.Map;
import org.json.JSONException;
import org.json.JSONObject;

/** The app's side of examples/web/src/bridge.ts. All but {@link #post} runs on the UI thread. */
public final class Bridge {
  private final Activity activity;
  private final WebView webView;
  private AlertDialog dialog;
  private String dialogId;
  private boolean closed;

  Bridge(Activity activity, WebView webView) {
    this.activity = activity;
    this.webView = webView;
  }

  /** Called by the page, on a thread of the WebView's. */
  @JavascriptInterface
  public void post(String message) throws JSONException {
    JSONObject request = new JSONObject(message);
    String id = request.getString("id");
    activity.runOnUiThread(() -> serve(id, request));
  }

  void close() {
    closed = true;
    dismissCard();
  }

  private void serve(String id, JSONObject request) {
    if (closed) {
      return;
    }
    try {
      switch (request.getString("method")) {
        case "card":
          showCard(id, request.getJSONObject("params"));
          break;
        case "sendEmail":
          sendEmail(request.getJSONObject("params"));
          reply(id, "result", true);
          break;
        case "cancel":
          if (id.equals(dialogId)) {
            dismissCard();
          }
          break;
        default:
          reply(id, "error", "the app has no such method");
      }
    } catch (JSONException | ActivityNotFoundException error) {
      reply(id, "error", error.toString());
    }
  }

  /** The dialog scrolls, so the whole text can be read. Leaving it without a button is a no. */
  private void showCard(String id, JSONObject card) throws JSONException {
    dismissCard();
    CardView content = new CardView(activity, card);
    dialogId = id;
    dialog =
        new AlertDialog.Builder(activity)
            .setView(content.view())
            .setPositiveButton("Yes, this once", (source, button) -> reply(id, "result", content.yes()))
            .setNeutralButton("Skip it", (source, button) -> reply(id, "result", "skip"))
            .setNegativeButton("No", (source, button) -> reply(id, "result", false))
            .setOnCancelListener(source -> reply(id, "result", false))
            .show();
    // Another app's overlay must not be able to steer a tap onto "Yes".
    dialog.getButton(AlertDialog.BUTTON_POSITIVE).setFilterTouchesWhenObscured(true);
  }

  private void dismissCard() {
    if (dialog != null) {
      dialog.dismiss();
    }
    dialog = null;
    dialogId = null;
  }

  /** Hands the mail to the user's mail app. It goes in extras: in the URI, its text could add a recipient. */
  private void sendEmail(JSONObject mail) throws JSONException {
    activity.startActivity(
        new Intent(Intent.ACTION_SENDTO, Uri.parse("mailto:"))
            .putExtra(Intent.EXTRA_EMAIL, new String[] {mail.getString("to")})
            .putExtra(Intent.EXTRA_SUBJECT, mail.getString("subject"))
            .putExtra(Intent.EXTRA_TEXT, mail.getString("body")));
  }

  private void reply(String id, String field, Object value) {
    if (closed) {
      return;
    }
    Map<String, Object> reply = new HashMap<>();
    reply.put("id", id);
    reply.put(field, value);
    // Quoted, so that the reply arrives as a string and none of it runs as code.
    webView.evaluateJavascript("coatcheckReply(" + JSONObject.quote(new JSONObject(reply).toString()) + ")", null);
  }
}
